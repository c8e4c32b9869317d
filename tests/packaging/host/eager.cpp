// Makes the plug-in run an engine while the loader's lock is held.
#include "job.hpp"

[[gnu::constructor]] static void run_at_load() {
  hold_keys(1, 1, [] {});
}
