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
    return(vcov.qgee(model, if (is.character(vcov)) vcov, complete = FALSE))
  }
  NextMethod()
}

#' @exportS3Method marginaleffects::get_coef qglm
get_coef.qglm <- function(model, ...) {
  refuse_separated(model, "marginaleffects")
  get_coef.qgee(model)
}

#' @exportS3Method marginaleffects::set_coef qglm
set_coef.qglm <- function(model, coefs, ...) set_coef.qgee(model, coefs)
