# Marginal means get the fit's covariance, and each its own degrees of freedom.

#' @exportS3Method emmeans::recover_data qgee
recover_data.qgee <- function(object, data = NULL, ...) {
  if (is.null(data)) {
    need_rows(object)
  }
  recover_rows(object, data, ...)
}

#' @exportS3Method emmeans::recover_data qglm
recover_data.qglm <- function(object, data = NULL, ...) {
  if (is.null(data)) {
    need_rows(object)
  }
  recover_rows(object, data, ...)
}

recover_rows <- function(fit, data, ...) {
  emmeans::recover_data(
    fit$call,
    delete.response(fit$terms),
    fit$na.action,
    data = data,
    frame = fit[["model"]],
    ...
  )
}

#' @exportS3Method emmeans::emm_basis qgee
emm_basis.qgee <- function(object, trms, xlev, grid, ...) {
  given <- list(...)[["vcov."]]
  if (is.character(given)) {
    object <- with_covariance(object, given, "vcov.")
  }
  covariance <- given_covariance(object, given)
  own <- if (is.null(covariance)) object$inference$covariance
  df <- if (is.null(covariance)) gee_df_rule(object) else normal_df
  marginal_basis(object, trms, xlev, grid, covariance, own, df)
}

#' @exportS3Method emmeans::emm_basis qglm
emm_basis.qglm <- function(object, trms, xlev, grid, ...) {
  given <- list(...)[["vcov."]]
  if (is.character(given)) {
    object$covariance <- fit_covariance(object, given)
  }
  covariance <- given_covariance(object, given)
  df <- if (is.null(covariance) && is_clustered(covariance_type(object))) {
    contrast_df
  } else {
    shared_df
  }
  own <- if (is.null(covariance)) fit_covariance(object)$matrix
  marginal_basis(object, trms, xlev, grid, covariance, own, df)
}

# emmeans asks for one contrast at a time, so rows in memory are arranged once.
gee_df_rule <- function(fit) {
  if (is.null(fit[["model"]]) || !uses_satterthwaite(fit$spec$vcov)) {
    return(gee_contrast_df)
  }
  sandwich <- with_gee_rows(fit, function(source, engine) {
    gee_sandwich(fit, source, engine)
  })
  function(fit, contrasts) sandwich_estimate(sandwich, contrasts)$df
}

normal_df <- function(fit, contrasts) Inf

shared_df <- function(fit, contrasts) dispersion_df(fit)

# NULL unless the user gave a matrix, or a function that makes one.
given_covariance <- function(fit, given) {
  if (is.function(given)) {
    given <- given(fit)
  }
  if (length(dim(given)) == 2L) as.matrix(given)
}

#' Means that diverge or rest on one cluster are reported as not estimable
#'
#' @param given Matrix, with or without the aliased coefficients; or NULL.
#' @param own Matrix: the covariance of the coordinates, if none is `given`.
#' @param df Function of the fit and of contrasts of its coordinates.
#' @noRd
marginal_basis <- function(fit, trms, xlev, grid, given, own, df) {
  covariance <- given %||% unmasked_covariance(fit$core$basis, own)
  free <- cbind(free_directions(fit), blind_directions(fit, own))
  frame <- model.frame(trms, grid, na.action = na.pass, xlev = xlev)
  live <- !fit$core$basis$aliased
  kept <- if (nrow(covariance) == length(live)) live else live[!fit$aliased]
  list(
    X = model.matrix(trms, frame, contrasts.arg = fit$contrasts),
    bhat = replace(finite_coefficients(fit), !live, NA),
    nbasis = if (ncol(free) == 0L) matrix(NA) else qr.Q(qr(free)),
    V = covariance[kept, kept, drop = FALSE],
    # emmeans cuts this function off from its environment.
    dffun = function(k, dfargs) dfargs$df(dfargs$fit, k, dfargs$rule),
    dfargs = list(df = marginal_mean_df, fit = fit, rule = df),
    misc = emmeans::.std.link.labels(fit$family, list())
  )
}

# `weights` leave out the aliased coefficients.
marginal_mean_df <- function(fit, weights, rule) {
  basis <- fit$core$basis
  full <- replace(numeric(length(basis$aliased)), !basis$aliased, weights)
  rule(fit, coordinate_contrasts(basis, t(full)))
}
