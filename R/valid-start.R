# Finding coefficients that give every row a valid mean, when the link bounds
# the linear predictor and no constant will do.

#' Move a start until it is valid
#'
#' Newton's method on the squared distances by which rows miss a window inside
#' the bounds. The window widens until one is found that they can all reach.
#'
#' @param start Doubles: coefficients, which need not be finite.
#' @return Valid coefficients, or else `start`.
#' @noRd
valid_start <- function(source, engine, start) {
  bounds <- predictor_bounds(engine)
  if (is.null(bounds) || length(start) == 0L) {
    return(start)
  }
  basis <- ranked_basis(source, engine)
  finite <- replace(start, !is.finite(start), 0)
  core <- list(basis = basis, coordinates = core_to_coordinates(basis, finite))
  room <- ifelse(is.finite(bounds), engine$constant[2L] - bounds, 0)
  for (inset in rep(10^-c(1, 2, 4, 6), each = 8L)) {
    at <- sum_chunks(source, window_misses, core, bounds, bounds + inset * room)
    if (at$invalid == 0) {
      return(finite_coefficients(list(core = core)))
    }
    # Too few rows may miss to fix every direction.
    ridge <- diag(1e-8 * max(at$information, 1), length(start))
    inverse <- core_invert(at$information + ridge, basis$aliased, runtime())
    core$coordinates <- core$coordinates + inverse %*% at$score
  }
  start
}

# NULL if every linear predictor is valid.
predictor_bounds <- function(engine) {
  support <- support_bounds[[engine$variance$support]]
  ends <- sort(as.double(probe(engine$family$linkfun, support)))
  inside <- engine$constant[2L]
  if (any(is.finite(ends)) && isTRUE(ends[1L] < inside && inside < ends[2L])) {
    ends
  }
}

# The count of `invalid` rows, and the normal equations of those that miss.
window_misses <- function(chunk, core, bounds, window) {
  eta <- linear_predictor(chunk, core)
  miss <- pmin(pmax(eta, window[1L]), window[2L]) - eta
  c(
    normal_equations(chunk, core$basis, as.double(miss != 0), miss),
    invalid = sum(eta <= bounds[1L] | eta >= bounds[2L])
  )
}
