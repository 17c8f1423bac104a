# marginaleffects takes only the classes that this option lists.
.onLoad <- function(libname, pkgname) {
  known <- getOption("marginaleffects_model_classes")
  options(marginaleffects_model_classes = union(known, "qgee"))
}

#' @exportS3Method marginaleffects::get_coef qgee
get_coef.qgee <- function(model, ...) model$coefficients[!model$aliased]

# Predictions are made from the coordinates, so those must move too.
#' @exportS3Method marginaleffects::set_coef qgee
set_coef.qgee <- function(model, coefs, ...) {
  model$coefficients[!model$aliased] <- coefs
  model$core$coordinates <- core_to_coordinates(
    model$core$basis,
    replace(model$coefficients, model$aliased, 0)
  )
  model
}

#' @exportS3Method marginaleffects::get_vcov qgee
get_vcov.qgee <- function(model, vcov = NULL, ...) {
  if (is.null(vcov) || isTRUE(vcov) || is.character(vcov)) {
    model <- with_covariance(model, if (is.character(vcov)) vcov, "vcov")
    return(covariance_for_effects(model, model$inference$covariance))
  }
  NextMethod()
}

# By default it would drop the rows of NA, as if those variances were zero.
#' @exportS3Method marginaleffects::get_vcov qglm
get_vcov.qglm <- function(model, vcov = NULL, ...) {
  if (has_own_clusters(model, if (!isTRUE(vcov)) vcov)) {
    return(covariance_for_effects(model, fit_covariance(model)$matrix))
  }
  NextMethod()
}

covariance_for_effects <- function(fit, covariance) {
  note <- blind_note(fit, covariance)
  if (!is.null(note)) {
    warn("one_cluster", note)
  }
  vcov(fit, complete = FALSE)
}

#' @exportS3Method marginaleffects::get_coef qglm
get_coef.qglm <- function(model, ...) {
  refuse_separated(model, "marginaleffects")
  get_coef.qgee(model)
}

#' @exportS3Method marginaleffects::set_coef qglm
set_coef.qglm <- function(model, coefs, ...) set_coef.qgee(model, coefs)
