#pragma once

#include "../topics.hpp"
