# The sandwich package counts rows by estfun(), zero weights included, so the
# bread has to count them too.

#' @exportS3Method sandwich::bread
bread.qglm <- function(x, ...) {
  length(x$weights) * vcov(x, complete = FALSE, dispersion = 1)
}

#' @exportS3Method sandwich::estfun qglm
estfun.qglm <- function(x, ...) {
  design <- model.matrix(x)[, !x$aliased, drop = FALSE]
  naresid(x$na.action, x$weights * x$residuals * design)
}
