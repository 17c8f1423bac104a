# The sandwich package counts rows by estfun(), zero weights included, so the
# bread has to count them too. Both are scaled as it scales those of a glm().

#' @exportS3Method sandwich::bread
bread.qglm <- function(x, ...) {
  length(x$weights) * vcov(x, complete = FALSE, dispersion = score_scale(x))
}

#' @exportS3Method sandwich::estfun qglm
estfun.qglm <- function(x, ...) {
  design <- model.matrix(x)[, !x$aliased, drop = FALSE]
  restore_rows(x, row_scores(x) / score_scale(x) * design)
}

row_scores <- function(fit) {
  replace(fit$weights * fit$residuals, fit$weights == 0, 0)
}

score_scale <- function(fit) {
  need_rows(fit)
  scale <- sum(row_scores(fit)^2) / sum(fit$weights)
  if (estimates_dispersion(fit) && isTRUE(scale > 0)) scale else 1
}

#' @exportS3Method sandwich::vcovHC qglm
vcovHC.qglm <- function(x, type = "HC3", omega = NULL, sandwich = TRUE, ...) {
  if (isTRUE(type %in% row_covariances) && is.null(omega) && sandwich) {
    return(vcov(x, complete = FALSE, type = type))
  }
  sandwich::vcovHC.default(without_weightless(x), type, omega, sandwich, ...)
}

# hatvalues() has no value for such rows, and sandwich does not allow for that.
without_weightless <- function(fit) {
  kept <- which(fit$prior.weights > 0)
  fit$y <- fit_response(fit)
  fit$design <- matrix_chunk(model.matrix(fit)[kept, , drop = FALSE])
  vectors <- intersect(c(row_elements, "offset", "trials"), names(fit))
  fit[vectors] <- lapply(unclass(fit)[vectors], `[`, kept)
  fit[c("na.action", "model")] <- NULL
  fit
}
