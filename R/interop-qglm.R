#' A qglm fit in other packages
#'
#' A [qglm()] fit is a `"glm"`, and other packages take it as one. Where they
#' would refit with `glm.fit()`, or assume the normal law or the model-based
#' covariance, methods give them the answers of [summary.qglm()] and
#' [anova.qglm()] instead.
#'
#' * broom: see [tidy.qglm()].
#' * sandwich: rows of zero weight do not count in `vcovHC()`. Under separation
#'   only its HC0 to HC3 are defined: use [vcov.qglm()] for clusters.
#' * lmtest: `coeftest()`, `coefci()` and `waldtest()` use t and F if the
#'   dispersion is estimated.
#' * emmeans: `vcov.` may also be a type, such as `"HC3"`.
#' * car: the default test of `Anova()` is that of `anova()`, and
#'   `linearHypothesis()` uses F if the dispersion is estimated.
#' * multcomp and insight have room for one number of degrees of freedom. With
#'   clusters they get the least of the coefficients'.
#' * marginaleffects tests against the normal law unless you give it `df`.
#'   Its version 1.0.0 needs R 4.4, whatever the model.
#' * MASS: `stepAIC()`, `dropterm()` and `addterm()` work as [drop1.qglm()]
#'   describes.
#'
#' Under separation, emmeans reports the means that diverge as not estimable.
#' `linearHypothesis()`, `glht()` and marginaleffects need finite coefficients,
#' so they stop: use `penalty = "jeffreys"`.
#'
#' @examplesIf requireNamespace("lmtest", quietly = TRUE)
#' fit <- qglm(count ~ insecticide, quasipoisson, insects, vcov = "HC3")
#' lmtest::coeftest(fit)
#' @name qglm_packages
NULL

refuse_separated <- function(fit, what) {
  if (!is.null(fit$separation)) {
    abort(
      "separation",
      what, " needs finite coefficients, but the data are separated. ",
      "Use `penalty = \"jeffreys\"`."
    )
  }
}

# `given` is the covariance that the user gave to another package, or NULL.
has_own_clusters <- function(fit, given) {
  is.null(given) && is_clustered(covariance_type(fit))
}

wald_test_name <- function(fit, test, given) {
  uncertain <- estimates_dispersion(fit) || has_own_clusters(fit, given)
  check_choice(
    test %||% if (uncertain) "F" else "Chisq",
    "test",
    c("F", "Chisq")
  )
}

# Where print.anova() looks for it.
p_value_last <- function(table) {
  structure(
    table[order(names(table) == "Pr(>F)")],
    heading = attr(table, "heading")
  )
}

#' @exportS3Method multcomp::modelparm qglm
modelparm.qglm <- function(model, coef., vcov., df = NULL, ...) {
  refuse_separated(model, "glht()")
  if (missing(vcov.)) {
    refuse_blind(model, fit_covariance(model)$matrix)
  }
  parameters <- NextMethod()
  if (is.null(df)) {
    df <- if (missing(vcov.)) least_df(model) else dispersion_df(model)
    parameters$df <- multcomp_df(df)
  }
  parameters
}

#' @exportS3Method multcomp::modelparm qgee
modelparm.qgee <- function(model, coef., vcov., df = NULL, ...) {
  if (missing(vcov.)) {
    refuse_blind(model, model$inference$covariance)
  }
  parameters <- NextMethod()
  if (is.null(df) && missing(vcov.)) {
    parameters$df <- multcomp_df(least_gee_df(model))
  }
  parameters
}

# multcomp takes a whole number of degrees of freedom, and 0 for the normal law.
multcomp_df <- function(df) if (is.finite(df)) floor(df) else 0

#' @exportS3Method insight::get_df qglm
get_df.qglm <- function(x, type = "residual", ...) {
  if (identical(tolower(type), "wald")) least_df(x) else NextMethod()
}

#' @exportS3Method insight::find_statistic qglm
find_statistic.qglm <- function(x, ...) {
  if (is.finite(least_df(x))) "t-statistic" else "z-statistic"
}

#' @exportS3Method MASS::dropterm qglm
dropterm.qglm <- function(object, ..., test = "none", sorted = FALSE) {
  sort_by_criterion(drop1.qglm(object, ..., test = test), sorted)
}

#' @exportS3Method MASS::addterm qglm
addterm.qglm <- function(object, ..., test = "none", sorted = FALSE) {
  sort_by_criterion(add1.qglm(object, ..., test = test), sorted)
}

sort_by_criterion <- function(table, sorted) {
  criterion <- table[["AIC"]] %||% table[["QAIC"]] %||% table[["Deviance"]]
  if (check_flag(sorted, "sorted")) table[order(criterion), ] else table
}
