#pragma once

// Scoring and refining, and the files that they read and write. To build and train a network of
// your own, include the headers in layers/ and train/.

#include <contactnet/core/error.hpp>
#include <contactnet/core/files.hpp>
#include <contactnet/core/version.hpp>
#include <contactnet/data/evaluation.hpp>
#include <contactnet/data/features/alignment_features.hpp>
#include <contactnet/data/map_output.hpp>
#include <contactnet/data/model_output.hpp>
#include <contactnet/data/plot.hpp>
#include <contactnet/data/profile.hpp>
#include <contactnet/models/inference/manifest_jobs.hpp>
#include <contactnet/models/inference/refiner.hpp>
#include <contactnet/models/inference/report.hpp>
#include <contactnet/models/inference/scorer.hpp>
#include <contactnet/models/language/language_model.hpp>
