# Marginal means get the fit's covariance, and each its own degrees of freedom.

#' @exportS3Method emmeans::recover_data qgee
recover_data.qgee <- function(object, data = NULL, ...) {
  if (is.null(data)) {
    check_rows_kept(object)
  }
  emmeans::recover_data(
    object$call,
    delete.response(object$terms),
    object$na.action,
    data = data,
    frame = object[["model"]],
    ...
  )
}

#' @exportS3Method emmeans::emm_basis qgee
emm_basis.qgee <- function(object, trms, xlev, grid, ...) {
  given <- list(...)[["vcov."]]
  if (is.character(given)) {
    object <- with_covariance(object, given, "vcov.")
  }
  frame <- model.frame(trms, grid, na.action = na.pass, xlev = xlev)
  live <- !object$aliased
  covariance <- if (is.function(given)) given(object) else given
  if (!is.matrix(covariance)) {
    covariance <- vcov(object)
  }
  if (nrow(covariance) == length(live)) {
    covariance <- covariance[live, live, drop = FALSE]
  }
  list(
    X = model.matrix(trms, frame, contrasts.arg = object$contrasts),
    bhat = unname(object$coefficients),
    nbasis = if (all(live)) {
      matrix(NA)
    } else {
      qr.Q(qr(object$null_space$coefficients))
    },
    V = covariance,
    # emmeans cuts this function off from its environment.
    dffun = function(k, dfargs) dfargs$df(dfargs$fit, k),
    dfargs = list(df = marginal_mean_df, fit = object),
    misc = emmeans::.std.link.labels(object$family, list())
  )
}

# `weights` leave out the aliased coefficients.
marginal_mean_df <- function(fit, weights) {
  full <- replace(numeric(length(fit$aliased)), !fit$aliased, weights)
  gee_contrast_df(fit, coordinate_contrasts(fit$core$basis, t(full)))
}
