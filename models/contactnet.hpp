#pragma once

#include <contactnet/core/error.hpp>
#include <contactnet/core/version.hpp>
#include <contactnet/kernels/context.hpp>
