#' Confidence intervals for coefficients
#'
#' A profile interval holds the values that the F test of [anova.qglm()] does
#' not reject, or its chi-squared test if the dispersion is fixed. A Wald
#' interval is the estimate plus and minus a multiple of the standard error,
#' with the degrees of freedom of [summary.qglm()].
#'
#' Each end of a profile interval is solved for, not interpolated. A coefficient
#' that diverges has one infinite end and one finite. A penalised fit profiles
#' its penalised deviance, and an estimated variance parameter is held fixed.
#' If the refits near an end do not converge, it is `NaN`, with a warning.
#'
#' @inheritParams summary.qglm
#' @param parm Names or numbers of coefficients; all of them by default.
#' @param level Number in (0, 1): the coverage.
#' @param method String: `"profile"` or `"wald"`. `NULL` means the profile,
#'   unless the covariance is robust: a profile relies on the variance function.
#' @return A matrix with a row per coefficient and a column per end.
#' @examples
#' fit <- qglm(count ~ insecticide, quasipoisson, insects)
#' confint(fit)
#' confint(fit, "insecticideC", method = "wald", vcov = "HC3")
#' @export
confint.qglm <- function(
  object,
  parm,
  level = 0.95,
  method = NULL,
  vcov = NULL,
  cluster = NULL,
  ...
) {
  estimates <- object$coefficients
  columns <- if (missing(parm)) {
    seq_along(estimates)
  } else {
    match_columns(parm, estimates)
  }
  refuse_covariance(...names(), "type", "`vcov`")
  covariance <- fit_covariance(object, vcov, cluster, name = "vcov")
  method <- method %||% if (covariance$type == "model") "profile" else "wald"
  if (identical(method, "Wald")) {
    method <- "wald"
  }
  if (check_choice(method, "method", c("profile", "wald")) == "wald") {
    errors <- sqrt(diag(coefficient_covariance(object, covariance$matrix)))
    ends <- wald_interval(estimates, errors, covariance$df, level)
    return(ends[columns, , drop = FALSE])
  }
  cutoff <- two_sided_quantile(level, dispersion_df(object))
  ends <- with_fit_source(object, function(source) {
    profile <- new_profile(object, source, cutoff)
    each_refit(columns, function(j) profile_interval(profile, j))
  })
  ends <- matrix(
    as.double(unlist(ends)),
    ncol = 2L,
    byrow = TRUE,
    dimnames = list(names(estimates)[columns], interval_labels(level))
  )
  lost <- columns[rowSums(is.nan(ends)) > 0]
  if (length(lost) > 0L) {
    warn(
      "profile_failed", "An end of the interval is NaN for ",
      enumerate(names(estimates)[lost] %||% lost), ", because the refits ",
      "near it did not converge. Try `method = \"wald\"`."
    )
  }
  ends
}
