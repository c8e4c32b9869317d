#pragma once

extern "C" {

/// Prints a few bars.
[[gnu::visibility("default")]] void print_bars();

/// Runs an engine over `keys` keys, and calls `at_peak` while it holds them all.
void hold_keys(unsigned keys, int workers, void (*at_peak)());
}
