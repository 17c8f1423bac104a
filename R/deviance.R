#' Deviances of the rows in use, times their prior weights
#'
#' For a variance written in R; the core computes the others.
#'
#' @param mu Doubles: the means of those rows.
#' @noRd
host_deviance <- function(chunk, engine, mu) {
  y <- in_use(chunk, "y")
  if (length(y) == 0L) {
    return(numeric())
  }
  weights <- in_use(chunk, "weights", rep(1, length(y)))
  rows <- used_rows(chunk)
  variance <- batch_member(engine$family, "variance", engine$variance$size)
  integrated <- function(i) {
    integrate_deviance(
      y[i],
      mu[i],
      function(t, k) variance(t, rows[i][k]),
      engine$variance$support,
      engine$margin
    )
  }
  # `dev.resids` is quicker, but may belong to a variance that was replaced.
  trial <- unique(c(
    which.min(y),
    which.max(y),
    round(seq(1, length(y), length.out = min(length(y), 12L)))
  ))
  own <- probe(function(y) engine$family$dev.resids(y, mu, weights), y)
  agrees <- length(own) == length(y) &&
    is.finite(sum(own)) &&
    isTRUE(all.equal(
      own[trial],
      weights[trial] * integrated(trial),
      tolerance = 1e-7
    ))
  if (agrees) as.double(own) else weights * integrated(seq_along(y))
}

#' The unit deviance: twice the integral of (y - t) / V(t) from mu to y
#'
#' @param y,mu Doubles of one length.
#' @param variance Function of points and of the elements that they belong to.
#' @param support String: "real", "positive" or "unit".
#' @param margin Number: how far inside the boundary an infinite integral stops.
#' @noRd
integrate_deviance <- function(y, mu, variance, support, margin) {
  scale <- integration_scales[[support]]
  end <- y
  tail <- numeric(length(y))
  edge <- if (support != "real") which(y == 0 | (support == "unit" & y == 1))
  if (length(edge) > 0L) {
    # Near the boundary V follows a power law, whose integral is known.
    inward <- 1 - 2 * y[edge]
    near <- ifelse(
      inward > 0,
      1e-9 * pmin(mu[edge], 1),
      pmin(1e-7, (1 - mu[edge]) / 4)
    )
    at_near <- variance(y[edge] + inward * near, edge)
    power <- log2(variance(y[edge] + inward * 2 * near, edge) / at_near)
    finite <- power < infinite_power
    end[edge] <- y[edge] + inward * ifelse(finite, near, margin)
    tail[edge] <- ifelse(finite, near^2 / at_near / (2 - power), 0)
  }
  integrand <- function(s, k) {
    t <- scale$inverse(s)
    (y[k] - t) / variance(t, k) * scale$slope(t)
  }
  2 * (tail + integrate_each(integrand, scale$forward(mu), scale$forward(end)))
}

# Half the least positive distance of a response from the boundary.
boundary_margin <- function(survey, support) {
  nearest <- min(survey$above_zero, if (support == "unit") survey$below_one)
  if (nearest < Inf) nearest / 2 else 0.5
}

has_infinite_deviance <- function(engine, survey) {
  variance <- engine$variance
  ends <- intersect(
    support_bounds[[variance$support]],
    c(survey$lowest, survey$highest)
  )
  any(vapply(
    ends,
    function(end) {
      at <- end + (1 - 2 * end) * c(1e-7, 2e-7)
      ratio <- probe(engine$family$variance, at[2L]) /
        probe(engine$family$variance, at[1L])
      isTRUE(log2(ratio[1L]) >= infinite_power)
    },
    NA
  ))
}

# A variance that vanishes as this power or a higher one gives a response on the
# boundary an infinite deviance. It is 2, less room for the error of a probe.
infinite_power <- 1.999

# Scales on which the integrand is smooth right up to the boundary.
integration_scales <- list(
  real = list(forward = identity, inverse = identity, slope = function(t) 1),
  positive = list(forward = log, inverse = exp, slope = identity),
  unit = list(
    forward = function(t) log(t / (1 - t)),
    inverse = function(s) 1 / (1 + exp(-s)),
    slope = function(t) t * (1 - t)
  )
)

# Golub and Welsch's rule on (0, 1).
gauss_legendre <- function(points) {
  k <- seq_len(points - 1L)
  jacobi <- matrix(0, points, points)
  jacobi[cbind(k + 1L, k)] <- k / sqrt(4 * k^2 - 1)
  found <- eigen(jacobi, symmetric = TRUE)
  list(nodes = (found$values + 1) / 2, weights = found$vectors[1L, ]^2)
}

coarse_rule <- gauss_legendre(5L)
fine_rule <- gauss_legendre(8L)

#' Many integrals at once, halving each interval on which two rules disagree
#'
#' @param f Function of points and of the integrals that they belong to.
#' @param from,to Doubles: the limits.
#' @param which Integer: the integrals that these intervals belong to.
#' @param allowed Doubles: the disagreement allowed on each.
#' @noRd
integrate_each <- function(
  f,
  from,
  to,
  which = seq_along(from),
  allowed = NULL,
  depth = 0L
) {
  width <- to - from
  apply_rule <- function(rule) {
    total <- 0
    for (k in seq_along(rule$nodes)) {
      total <- total + rule$weights[k] * f(from + rule$nodes[k] * width, which)
    }
    total * width
  }
  value <- apply_rule(fine_rule)
  allowed <- allowed %||% (1e-8 * abs(value) + 1e-14 * mean(abs(value)))
  rough <- which(abs(value - apply_rule(coarse_rule)) > allowed)
  if (length(rough) > 0L && depth < 12L) {
    middle <- (from[rough] + to[rough]) / 2
    half <- function(from, to) {
      integrate_each(f, from, to, which[rough], allowed[rough], depth + 1L)
    }
    value[rough] <- half(from[rough], middle) + half(middle, to[rough])
  }
  value
}
