#include "bindings/gee_convert.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace quasifit {
namespace {

constexpr std::array<std::string_view, 4> kFormNames = {
    "independence", "exchangeable", "ar1", "by_wave"};

double number_or_zero(SEXP value) {
  return Rf_isNull(value) ? 0 : Rf_asReal(value);
}

}  // namespace

Association as_association(SEXP association) {
  if (Rf_isNull(association)) return {};
  const std::string_view form = CHAR(Rf_asChar(field(association, "form")));
  const auto position = std::find(kFormNames.begin(), kFormNames.end(), form);
  return {static_cast<Form>(position - kFormNames.begin()),
          number_or_zero(field(association, "odds_ratio")) != 0,
          number_or_zero(field(association, "alpha")),
          as_matrix(field(association, "table")),
          number_or_zero(field(association, "least_eigenvalue"))};
}

SEXP to_r(const Association& association) {
  const char* form = kFormNames.at(static_cast<int>(association.form)).data();
  return named_list({{"form", Owned(Rf_mkString(form))},
                     {"odds_ratio", Rf_ScalarLogical(static_cast<int>(
                                        association.odds_ratio))},
                     {"alpha", Owned(Rf_ScalarReal(association.alpha))},
                     {"table", Owned(to_r(association.table))}});
}

ClusteredData as_clustered(SEXP chunk) {
  SEXP clusters = field(chunk, "clusters");
  SEXP ends = field(clusters, "ends");
  SEXP wave = field(clusters, "wave");
  ClusteredData result{as_data(chunk), Rf_xlength(ends), INTEGER_RO(ends),
                       Rf_isNull(wave) ? nullptr : INTEGER_RO(wave)};
  const Index rows = result.data.design.rows();
  if (result.start(result.clusters) != rows) {
    throw std::invalid_argument("the clusters do not match the rows");
  }
  result.time = as_doubles(field(clusters, "time"), rows);
  return result;
}

ClusteredChunk::ClusteredChunk(SEXP chunk, SEXP engine, const Runtime& runtime)
    : data_(as_clustered(chunk)),
      family_(as_family(engine)),
      sweep_(data_, family_, runtime) {}

}  // namespace quasifit
