// relata for C++17, header-only, over relata.h. MIT OR Apache-2.0.
//
// A call that fails throws relata::Error. A bad item does not fail its batch: it throws when its
// answer is read. Every object may be shared by threads, and results may outlive their engine.
#pragma once

#include "relata/engine.hpp"
#include "relata/index.hpp"
#include "relata/process.hpp"
#include "relata/text.hpp"
#include "relata/training.hpp"
