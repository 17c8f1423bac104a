#' The dispersion of a fit
#'
#' Pearson's statistic over the residual degrees of freedom, or 1 for the
#' binomial and Poisson families. Rows of zero weight and separated rows do not
#' count.
#'
#' @param fit A [qglm()] or [qgee()] fit.
#' @param ... Not used.
#' @return A number.
#' @examples
#' dispersion(qglm(breaks ~ tension, quasipoisson, warpbreaks))
#' @export
dispersion <- function(fit, ...) UseMethod("dispersion")

#' @export
dispersion.default <- function(fit, ...) check_fit(fit)

#' @export
dispersion.qglm <- function(fit, ...) {
  if (!estimates_dispersion(fit)) {
    return(fixed_dispersion(fit$family))
  }
  pearson_dispersion(fit)
}

pearson_dispersion <- function(fit) {
  if (fit$df.residual > 0) fit$pearson / fit$df.residual else NaN
}

estimates_dispersion <- function(fit) is.na(fixed_dispersion(fit$family))

#' Model-based and robust covariances
#'
#' The covariance chosen by the `vcov` argument of [qglm()] is the one that
#' every method and every other package uses. `type` gives another.
#'
#' * `"model"`: \eqn{\phi (X'WX)^{-1}}, with Pearson's dispersion. It is the
#'   best choice if the variance function is about right, above all with few
#'   rows.
#' * `"HC0"` to `"HC3"`: sandwiches that allow any variance. `"HC1"` multiplies
#'   `"HC0"` by \eqn{n/(n-p)}. `"HC2"` and `"HC3"` divide each squared residual
#'   by \eqn{1-h} or its square, \eqn{h} being the leverage. A row of leverage 1
#'   has no residual, so these two take its variance from the model.
#' * `"CR0"`, `"CR2"` and `"CR3"`: sandwiches that also allow any dependence
#'   within clusters, with no correction for leverage, Bell and McCaffrey's, and
#'   Mancl and DeRouen's. Tests use Satterthwaite's degrees of freedom. `"CR2"`
#'   is that of the weighted linear model of the last iteration, so it differs a
#'   little from what clubSandwich gives for a `glm()` fit.
#'
#' Rows of zero weight and separated rows do not count, and coefficients that
#' diverge have a covariance of `NA`. Under `"CR2"` and `"CR3"` so do those that
#' cannot be estimated without some one cluster, as [vcov.qgee()] explains.
#'
#' @param object A [qglm()] fit.
#' @param complete Logical: whether aliased coefficients get rows of `NA`.
#' @param type String: one of the types in Details. `NULL` means the fit's own,
#'   or `"CR2"` if a `cluster` is given and the fit's own is not clustered.
#' @param cluster A formula such as `~ id`, or a vector with a value per row.
#'   `NULL` means the fit's own. A cluster must not span [data_parts()].
#' @param dispersion A positive number to use as the dispersion of the
#'   model-based covariance, or `NULL`.
#' @param ... Not used.
#' @return A matrix.
#' @references MacKinnon, J. G. and White, H. (1985). Some
#'   heteroskedasticity-consistent covariance matrix estimators with improved
#'   finite sample properties. *Journal of Econometrics* 29, 305-325.
#'
#'   Bell, R. M. and McCaffrey, D. F. (2002). Bias reduction in standard errors
#'   for linear regression with multi-stage samples. *Survey Methodology* 28,
#'   169-181.
#' @examples
#' fit <- qglm(weight ~ Time + Diet, quasipoisson, ChickWeight)
#' sqrt(diag(vcov(fit)))
#' sqrt(diag(vcov(fit, type = "HC3")))
#' sqrt(diag(vcov(fit, type = "CR2", cluster = ~Chick)))
#' @export
vcov.qglm <- function(
  object,
  complete = TRUE,
  type = NULL,
  cluster = NULL,
  dispersion = NULL,
  ...
) {
  refuse_covariance(...names(), "vcov", "`type`")
  covariance <- fit_covariance(object, type, cluster, dispersion)
  kept <- check_flag(complete, "complete") | !object$aliased
  coefficient_covariance(object, covariance$matrix)[kept, kept, drop = FALSE]
}

row_covariances <- c("HC0", "HC1", "HC2", "HC3")

is_clustered <- function(type) type %in% names(leverage_powers)

covariance_type <- function(fit) fit[["covariance"]]$type %||% "model"

check_covariance_type <- function(type, name, has_cluster) {
  choices <- c("model", row_covariances, names(leverage_powers))
  type <- check_choice(type, name, choices)
  if (is_clustered(type) && !has_cluster) {
    abort("bad_argument", "The ", type, " covariance needs a `cluster`.")
  }
  type
}

#' Refuse a choice of covariance that a method's dots would swallow
#'
#' @param given,refused Character: the names in the dots, and those to refuse.
#' @param instead String: what to use.
#' @noRd
refuse_covariance <- function(
  given,
  refused = c("vcov", "cluster"),
  instead = "`vcov` and `cluster` in qglm() or update()"
) {
  if (any(given %in% refused)) {
    abort(
      "bad_argument", "This method has no `", given[given %in% refused][1L],
      "` argument. Choose the covariance by ", instead, "."
    )
  }
}

#' The covariance that a method's arguments ask for
#'
#' @param name String: what the method calls `type`.
#' @return A list of its `type`, its `matrix` in the fit's basis, and the `df`
#'   of tests: one number, or with `clusters` one per coefficient.
#' @noRd
fit_covariance <- function(
  fit,
  type = NULL,
  cluster = NULL,
  dispersion = NULL,
  name = "type"
) {
  own <- covariance_type(fit)
  if (is.null(type)) {
    type <- if (!is.null(cluster) && !is_clustered(own)) {
      "CR2"
    } else if (is.null(dispersion)) {
      own
    } else {
      "model"
    }
  } else {
    has_cluster <- !is.null(cluster %||% fit[["call"]][["cluster"]])
    type <- check_covariance_type(type, name, has_cluster)
  }
  if (!is.null(cluster) && !is_clustered(type)) {
    abort(
      "bad_argument",
      "`cluster` needs `", name, "` \"CR0\", \"CR2\" or \"CR3\"."
    )
  }
  if (type == "model") {
    return(model_covariance(fit, dispersion))
  }
  if (!is.null(dispersion)) {
    abort("bad_argument", "The ", type, " covariance takes no `dispersion`.")
  }
  if (type == own && is.null(cluster)) {
    return(fit$covariance)
  }
  with_clusters(fit, cluster, function(source) {
    chosen_covariance(fit, source, fit$family, type)
  })
}

model_covariance <- function(model, dispersion = NULL) {
  check_dispersion(dispersion)
  list(
    type = "model",
    matrix = (dispersion %||% dispersion.qglm(model)) *
      inverse_information(model$core),
    df = if (is.null(dispersion)) dispersion_df(model) else Inf
  )
}

dispersion_df <- function(model) {
  if (estimates_dispersion(model)) model$df.residual else Inf
}
