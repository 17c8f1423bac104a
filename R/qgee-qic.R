#' Information criteria for GEE fits
#'
#' With \eqn{D} the deviance at the fitted means, \eqn{\Omega} the information
#' under independence there, and \eqn{V} the CR0 covariance, CIC is
#' \eqn{\mathrm{tr}(\Omega V) / \phi}, QIC is \eqn{D / \phi + 2\,\mathrm{CIC}}
#' and QICu is \eqn{D / \phi + 2p}. Smaller is better. CIC is for choosing a
#' working association, and QICu for choosing terms.
#'
#' The dispersion \eqn{\phi} is 1 for the binomial and Poisson families. For
#' others it is that of the fit with the most coefficients, so compare fits in
#' one call.
#'
#' @param ... [qgee()] fits to the same rows, with the same variance function.
#' @return A data frame with a row for each fit, and the columns `QIC`, `QICu`,
#'   `CIC`, `quasi_likelihood` (\eqn{-D / 2\phi}) and `parameters`.
#' @references Pan, W. (2001). Akaike's information criterion in generalized
#'   estimating equations. *Biometrics* 57, 120-125.
#'
#'   Hin, L.-Y. and Wang, Y.-G. (2009). Working-correlation-structure
#'   identification in generalized estimating equations. *Statistics in
#'   Medicine* 28, 642-658.
#' @examples
#' independent <- qgee(weight ~ Time, data = ChickWeight, id = Chick)
#' serial <- update(independent, waves = Time, corstr = "ar1")
#' qic(independent, serial)
#' @export
qic <- function(...) {
  fits <- list(...)
  if (length(fits) == 0L) {
    abort("bad_argument", "`qic()` needs at least one fit.")
  }
  lapply(fits, check_fit, "qgee", "...")
  check_same_gee_data(fits)
  parameters <- vapply(fits, `[[`, 0L, "rank")
  largest <- fits[[which.max(parameters)]]
  scale <- fixed_dispersion(largest$family)
  if (is.na(scale)) {
    scale <- largest$dispersion
  }
  deviance <- vapply(fits, `[[`, 0, "deviance") / scale
  cic <- vapply(fits, independence_trace, 0) / scale
  data.frame(
    QIC = deviance + 2 * cic,
    QICu = deviance + 2 * parameters,
    CIC = cic,
    quasi_likelihood = -deviance / 2,
    parameters,
    row.names = gee_fit_labels(as.list(substitute(list(...)))[-1L])
  )
}

gee_fit_labels <- function(arguments) {
  written <- vapply(arguments, is.language, NA)
  defaults <- as.character(seq_along(arguments))
  defaults[written] <- vapply(arguments[written], deparse1, "")
  make.unique(fill_labels(names(arguments), defaults))
}

independence_trace <- function(fit) {
  with_gee_rows(fit, function(source, engine) {
    independent <- gee_equations(
      source,
      engine,
      fit$core[c("basis", "coordinates")]
    )
    sum(
      independent$information *
        gee_inference(fit, source, engine, "CR0")$covariance
    )
  })
}
