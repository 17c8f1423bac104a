# The elements `qr`, `R` and `effects` of a glm() fit, computed on demand.

# A stand-in for the n by p QR would give other packages wrong leverages, and
# the real one would be most of the fit's size.
#' @export
`$.qglm` <- function(x, name) {
  switch(
    name,
    qr = weighted_qr(x),
    R = triangular_factor(x),
    effects = orthogonal_effects(x),
    .subset2(x, name, exact = FALSE)
  )
}

# As in glm(), of the rows with positive weight and with aliased columns last.
weighted_qr <- function(fit) {
  chunk <- fit_chunk(fit)
  aliased <- fit$core$basis$aliased
  pivot <- order(aliased)
  x <- dense_design(chunk)[, pivot, drop = FALSE] *
    sqrt(fit$weights[used_rows(chunk)])
  rownames(x) <- chunk$row_names[used_rows(chunk)]
  decomposition <- qr(x, tol = 0)
  decomposition[c("rank", "pivot", "tol")] <- list(sum(!aliased), pivot, 1e-11)
  decomposition
}

triangular_factor <- function(fit) {
  top <- qr.R(weighted_qr(fit))
  # As in glm(), it is completed by the identity if there are too few rows.
  triangle <- diag(ncol(top))
  triangle[seq_len(nrow(top)), ] <- top
  dimnames(triangle) <- rep(list(colnames(top)), 2L)
  triangle
}

orthogonal_effects <- function(fit) {
  chunk <- fit_chunk(fit)
  working <- fit$linear.predictors - (chunk$offset %||% 0) + fit$residuals
  weighted <- ifelse(fit$weights > 0, sqrt(fit$weights) * working, 0)
  effects <- qr.qty(weighted_qr(fit), unname(weighted[used_rows(chunk)]))
  labels <- names(fit$coefficients)[!fit$aliased]
  setNames(effects, c(labels, character(length(effects) - length(labels))))
}
