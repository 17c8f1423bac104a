// Boost comes first: on Windows its headers clash with R's macros.
#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <fstream>

#include "bindings/spool.h"

namespace quasifit {

std::shared_ptr<const double> map_spooled(SEXP values, Index rows) {
  namespace files = boost::interprocess;
  SEXP path = Rf_getAttrib(values, Rf_install("quasifit_spool"));
  if (Rf_isNull(path)) return nullptr;
  const files::file_mapping file(Rf_translateChar(Rf_asChar(path)),
                                 files::read_only);
  const auto region =
      std::make_shared<files::mapped_region>(file, files::read_only);
  if (region->get_size() != sizeof(double) * rows) {
    throw std::runtime_error("a temporary file has changed");
  }
  return {region, static_cast<const double*>(region->get_address())};
}

}  // namespace quasifit

// [[Rcpp::export(rng = false)]]
SEXP core_spool(SEXP values, SEXP path) {
  std::ofstream file(Rf_translateChar(Rf_asChar(path)), std::ios::binary);
  file.write(reinterpret_cast<const char*>(REAL_RO(values)),
             static_cast<std::streamsize>(sizeof(double)) * Rf_xlength(values));
  file.close();
  if (!file)
    throw std::runtime_error("tempdir() is full, or cannot be written");
  const Rcpp::Shield<SEXP> stand_in(Rf_allocVector(REALSXP, 0));
  Rf_setAttrib(stand_in, Rf_install("quasifit_spool"), path);
  return stand_in;
}
