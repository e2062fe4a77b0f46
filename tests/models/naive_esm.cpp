#include "tests/models/naive_esm.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace contactnet::test {
namespace {

using Row = std::vector<double>;
using Matrix = std::vector<Row>;

double sum_of(const Row& row) {
  return std::accumulate(row.begin(), row.end(), 0.0);
}

struct Reference {
  const float* weight(const std::string& name) const {
    return model.weights.at("esm." + name).data();
  }

  Matrix norm(Matrix rows, const std::string& name) const {
    for (Row& row : rows) {
      const double mean = sum_of(row) / TinyEsm::width;
      double variance = 0;
      for (const double value : row) variance += (value - mean) * (value - mean) / TinyEsm::width;
      for (size_t c = 0; c < row.size(); ++c) {
        row[c] = (row[c] - mean) / std::sqrt(variance + 1e-5) * weight(name + ".weight")[c] +
                 weight(name + ".bias")[c];
      }
    }
    return rows;
  }

  /// Adds to `result`.
  Matrix linear(const Matrix& rows, const std::string& name, Matrix result = {}) const {
    const Tensor& bias = model.weights.at("esm." + name + ".bias");
    const float* matrix = weight(name + ".weight");
    result.resize(rows.size(), Row(bias.size()));
    for (size_t i = 0; i < rows.size(); ++i) {
      for (int64_t out = 0; out < bias.size(); ++out) {
        result[i][out] +=
            std::inner_product(rows[i].begin(), rows[i].end(), matrix + out * rows[i].size(),
                               double{bias.data()[out]});
      }
    }
    return result;
  }

  Matrix rotate(Matrix rows) const {
    constexpr int64_t half = TinyEsm::head_width / 2;
    for (size_t i = 0; i < rows.size(); ++i) {
      for (int64_t head = 0; head < TinyEsm::heads; ++head) {
        for (int64_t c = 0; c < half; ++c) {
          const double angle = positions[i] * std::pow(1e4, -static_cast<double>(c) / half);
          double& x = rows[i][2 * half * head + c];
          double& y = rows[i][2 * half * head + half + c];
          const double turned_x = x * std::cos(angle) - y * std::sin(angle);
          y = x * std::sin(angle) + y * std::cos(angle);
          x = turned_x;
        }
      }
    }
    return rows;
  }

  Matrix attend(const Matrix& rows, const std::string& name) {
    const Matrix queries = rotate(linear(rows, name + ".query"));
    const Matrix keys = rotate(linear(rows, name + ".key"));
    const Matrix values = linear(rows, name + ".value");
    Matrix result(rows.size(), Row(TinyEsm::width));
    for (int64_t first = 0; first < TinyEsm::width; first += TinyEsm::head_width) {
      const int64_t end = first + TinyEsm::head_width;
      Matrix& map = maps.emplace_back(rows.size(), Row(rows.size()));
      for (size_t i = 0; i < rows.size(); ++i) {
        for (size_t j = 0; j < rows.size(); ++j) {
          const double score = std::inner_product(
              queries[i].data() + first, queries[i].data() + end, keys[j].data() + first, 0.0);
          map[i][j] = std::exp(score / std::sqrt(TinyEsm::head_width));
        }
        const double total = sum_of(map[i]);
        for (size_t j = 0; j < rows.size(); ++j) {
          map[i][j] /= total;
          for (int64_t c = first; c < end; ++c) result[i][c] += map[i][j] * values[j][c];
        }
      }
    }
    return result;
  }

  void add_token(size_t number, int step = 1) {
    const float* row = weight("embeddings.word_embeddings.weight") + number * TinyEsm::width;
    for (double& value : tokens.emplace_back(row, row + TinyEsm::width)) value *= 0.88;
    positions.push_back(positions.empty() ? 0 : positions.back() + step);
  }

  Matrix run(const std::string& sequence) {
    add_token(0);
    for (const char letter : sequence) {
      if (letter != ':') {
        residues.push_back(tokens.size());
        add_token(4 + TinyEsm::letters.find(letter));
        continue;
      }
      for (int k = 0; k < 25; ++k) add_token(4 + TinyEsm::letters.find('G'), k == 12 ? 101 : 1);
    }
    add_token(2);
    Matrix x = tokens;
    for (int64_t layer = 0; layer < TinyEsm::layers; ++layer) {
      const std::string name = fmt::format("encoder.layer.{}.", layer);
      const Matrix attended =
          attend(norm(x, name + "attention.LayerNorm"), name + "attention.self");
      x = linear(attended, name + "attention.output.dense", x);
      Matrix hidden = linear(norm(x, name + "LayerNorm"), name + "intermediate.dense");
      for (Row& row : hidden) {
        for (double& value : row) value *= (1 + std::erf(value / std::numbers::sqrt2)) / 2;
      }
      x = linear(hidden, name + "output.dense", x);
    }
    return norm(x, "encoder.emb_layer_norm_after");
  }

  /// Among the residues, a row after another.
  Row corrected(const Matrix& map) const {
    Row result;
    Row sums;
    for (const size_t i : residues) {
      sums.push_back(0);
      for (const size_t j : residues) sums.back() += result.emplace_back(map[i][j] + map[j][i]);
    }
    const double total = sum_of(sums);
    for (size_t at = 0; at < result.size(); ++at) {
      result[at] -= sums[at / sums.size()] * sums[at % sums.size()] / total;
    }
    return result;
  }

  const TinyEsm& model;
  Matrix tokens;
  std::vector<int> positions;
  std::vector<size_t> residues;
  std::vector<Matrix> maps;
};

Tensor rounded(const Shape& shape, const Row& values) {
  return Tensor::from(shape, std::vector<float>(values.begin(), values.end()));
}

}  // namespace

LanguageFeatures naive_esm(const TinyEsm& model, const std::string& sequence,
                           const Tensor& projection) {
  Reference reference{model};
  const Matrix rows = reference.run(sequence);
  Row embeddings;
  for (const size_t i : reference.residues) {
    embeddings.insert(embeddings.end(), rows[i].begin(), rows[i].end());
  }
  const int64_t length = std::ssize(reference.residues);
  const int64_t columns = projection ? projection.dim(1) : 0;
  Row pairs(length * length * columns);
  Row contacts(length * length, *reference.weight("contact_head.regression.bias"));
  const float* head = reference.weight("contact_head.regression.weight");
  for (int64_t map = 0; map < std::ssize(reference.maps); ++map) {
    const Row feature = reference.corrected(reference.maps[map]);
    for (int64_t at = 0; at < length * length; ++at) {
      contacts[at] += feature[at] * head[map];
      for (int64_t k = 0; k < columns; ++k) {
        pairs[at * columns + k] += feature[at] * projection.data()[map * columns + k];
      }
    }
  }
  for (double& value : contacts) value = 1 / (1 + std::exp(-value));
  return {rounded({length, TinyEsm::width}, embeddings),
          projection ? rounded({1, length, length, columns}, pairs) : Tensor(),
          rounded({length, length}, contacts)};
}

}  // namespace contactnet::test
