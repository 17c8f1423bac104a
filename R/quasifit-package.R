#' quasifit: inference for data that break the textbook GLM
#'
#' Fit a model with [qglm()] or [qgee()], scan for omitted predictors with
#' [collinearity_test()], and combine the evidence with [hmp_test()].
#'
#' @section Options:
#' * `quasifit.threads`: the most threads that one call uses, 2 by default.
#'   The thread count never changes a result.
#' * `quasifit.progress`: whether work that lasts more than two seconds
#'   reports its progress. The default is [interactive()].
#' * `quasifit.vector_width`: the widest vectors to compute with, in doubles
#'   (2, 4 or 8). The default is the widest that the processor has. Results
#'   at different widths differ by rounding.
#'
#' @section Conditions:
#' Errors have class `quasifit_error` and warnings `quasifit_warning`. Each
#' also has a class for its cause, such as `quasifit_bad_argument`,
#' `quasifit_bad_data`, `quasifit_too_large`, `quasifit_not_converged` or
#' `quasifit_separation`.
#'
#' @useDynLib quasifit, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @import stats
#' @keywords internal
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment
