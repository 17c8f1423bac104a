// Families from R: native where R has recognised them, else by calling back.
#include <algorithm>
#include <array>

#include "bindings/convert.h"

namespace quasifit {
namespace {

// Calls f(values, rows, derivatives), which returns a list of vectors or NULL.
class Callback {
 public:
  explicit Callback(SEXP function) : function_(function) {}

  bool operator()(const double* values, Batch batch,
                  std::initializer_list<double*> outputs) const {
    Rcpp::IntegerVector rows(Rcpp::no_init(batch.rows));
    for (Index i = 0; i < batch.rows; ++i) {
      rows[i] =
          static_cast<int>(batch.origin[i < batch.origin.count ? i : 0] + 1);
    }
    const Rcpp::RObject result =
        function_(Rcpp::NumericVector(values, values + batch.rows), rows,
                  batch.derivatives);
    if (result.isNULL()) return false;
    R_xlen_t k = 0;
    for (double* output : outputs) {
      if (k < Rf_xlength(result)) {
        std::copy_n(as_doubles(VECTOR_ELT(result, k++), batch.rows), batch.rows,
                    output);
      } else {
        fill(0, batch.rows, output);
      }
    }
    return true;
  }

 private:
  Rcpp::Function function_;
};

class HostLink : public Link {
 public:
  explicit HostLink(SEXP function) : callback_(function) {}

  bool evaluate(const double* eta, Batch batch, Support support,
                const Means& out) const override {
    return callback_(eta, batch, {out.mu, out.slope, out.bend}) &&
           complete_means(batch.rows, support, out);
  }

 private:
  Callback callback_;
};

class HostVariance : public Variance {
 public:
  HostVariance(SEXP function, Support support)
      : callback_(function), support_(support) {}

  Support support() const override { return support_; }

  bool evaluate(const double* y, Batch batch, const Means& means,
                const Spread& out) const override {
    if (!callback_(means.mu, batch, {out.variance, out.log_variance_slope})) {
      return false;
    }
    for (Index i = 0; i < batch.rows; ++i) {
      out.residual[i] = y[i] - means.mu[i];
      out.slope_over_variance[i] = means.slope[i] / out.variance[i];
      out.log_variance_slope[i] *= out.slope_over_variance[i];
      out.deviance[i] = 0;
    }
    return true;
  }

 private:
  Callback callback_;
  Support support_;
};

std::string_view text(SEXP list, const char* name) {
  return CHAR(Rf_asChar(field(list, name)));
}

Support as_support(std::string_view name) {
  if (name == "unit") return Support::unit;
  return name == "positive" ? Support::positive : Support::real;
}

}  // namespace

ConstantMean as_constant_mean(SEXP engine) {
  const double* values = as_doubles(field(engine, "constant"), 2);
  return {values[0], values[1]};
}

Family as_family(SEXP engine) {
  SEXP link = field(engine, "link");
  SEXP variance = field(engine, "variance");
  SEXP host_link = field(link, "callback");
  SEXP host_variance = field(variance, "callback");
  Family family;
  if (Rf_isNull(host_link)) {
    family.link =
        make_link(text(link, "name"), Rf_asReal(field(link, "exponent")));
  } else {
    family.link = std::make_unique<HostLink>(host_link);
  }
  if (Rf_isNull(host_variance)) {
    family.variance = make_variance(text(variance, "name"),
                                    {Rf_asReal(field(variance, "parameter")),
                                     Rf_asReal(field(engine, "margin"))});
  } else {
    family.variance = std::make_unique<HostVariance>(
        host_variance, as_support(text(variance, "support")));
  }
  family.canonical = Rf_asLogical(field(engine, "canonical")) == 1;
  family.has_deviance = Rf_isNull(host_variance) != 0;
  family.calls_host = !Rf_isNull(host_link) || !Rf_isNull(host_variance);
  family.batch_rows = Rf_asInteger(field(engine, "batch_rows"));
  return family;
}

}  // namespace quasifit

// A family's functions at finite predictors, without glm()'s clamps. With no
// `y`, only the link is evaluated.
// [[Rcpp::export(rng = false)]]
SEXP core_family_values(SEXP engine, SEXP eta, SEXP y) {
  using namespace quasifit;
  Family family = as_family(engine);
  const Selection all{Rf_xlength(eta)};
  const double* predictors = as_doubles(eta, all.count);
  const double* responses =
      Rf_isNull(y) ? predictors : as_doubles(y, all.count);
  if (Rf_isNull(y)) family.variance = make_variance("power", {0, 0});

  const Index capacity = std::max<Index>(family.batch_rows, 256);
  const FamilyValues values(capacity);
  const std::array sources = {
      values.means().mu, values.means().slope, values.spread().residual,
      values.spread().variance, values.spread().deviance};
  const int count = Rf_isNull(y) ? 2 : 5;
  const Owned out(Rf_allocVector(VECSXP, 5));
  for (int k = 0; k < count; ++k) {
    SET_VECTOR_ELT(out, k, Rf_allocVector(REALSXP, all.count));
  }
  for (Index first = 0; first < all.count; first += capacity) {
    const Index rows = std::min(capacity, all.count - first);
    for (double* source : sources) fill(kNaN, padded(rows), source);
    std::copy_n(predictors + first, rows, values.eta());
    std::copy_n(responses + first, rows, values.y());
    family.evaluate(values, all.part(first, rows), false);
    for (int k = 0; k < count; ++k) {
      std::copy_n(sources[k], rows, REAL(VECTOR_ELT(out, k)) + first);
    }
  }
  return named_list({{"mu", VECTOR_ELT(out, 0)},
                     {"slope", VECTOR_ELT(out, 1)},
                     {"residual", VECTOR_ELT(out, 2)},
                     {"variance", VECTOR_ELT(out, 3)},
                     {"deviance", VECTOR_ELT(out, 4)}});
}
