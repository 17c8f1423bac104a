# Links and variances that the core does not know, run through their own R
# functions. A callback takes a batch of values and their rows in the data, and
# returns a list of vectors, or NULL if a value is invalid.

# Enough rows to hide the cost of calling R.
host_batch_rows <- 2048L

call_member <- function(family, member, x) {
  value <- rethrow(
    family[[member]](x),
    "bad_family",
    paste0("The family's `", member, "` failed")
  )
  if (!is.numeric(value) || !length(value) %in% c(1L, length(x))) {
    abort(
      "bad_family", "The family's `", member,
      "` must return a number for each of its ", length(x), " values, not ",
      describe(value), "."
    )
  }
  if (length(value) == 1L) {
    rep(as.double(value), length(x))
  } else {
    as.double(value)
  }
}

#' One of a family's functions, as a function of a batch and its rows
#'
#' @param size Integer: the length of the function's value at one point. Above
#'   1, it holds a value for each row of the data (a logistic-exposure link
#'   does), and so has to be given them all.
#' @noRd
batch_member <- function(family, member, size) {
  if (size == 1L) {
    return(function(x, rows) call_member(family, member, x))
  }
  function(x, rows) {
    call_member(family, member, replace(rep(x[1L], size), rows, x))[rows]
  }
}

passes <- function(test, x) is.null(test) || isTRUE(all(test(x)))

central_difference <- function(f, x, rows, size) {
  step <- 1e-5 * size
  slope <- suppressWarnings(f(x + step, rows) - f(x - step, rows)) / (2 * step)
  replace(slope, !is.finite(slope), 0)
}

host_link <- function(family) {
  size <- max(1L, length(probe(family$linkinv, 0.5)))
  inverse <- batch_member(family, "linkinv", size)
  derivative <- batch_member(family, "mu.eta", size)
  limits <- vapply(
    c(-1e12, 1e12),
    function(eta) {
      limit <- round(mean(probe(family$linkinv, eta)), 6L)
      if (limit %in% 0:1 && passes(family$valideta, eta)) limit else NA
    },
    0
  )
  callback <- function(eta, rows, derivatives) {
    if (!passes(family$valideta, eta)) {
      return(NULL)
    }
    values <- suppressWarnings(list(inverse(eta, rows), derivative(eta, rows)))
    if (!is.finite(sum(values[[1L]], values[[2L]]))) {
      return(NULL)
    }
    if (derivatives) {
      scale <- abs(eta) + 0.01 * mean(abs(eta)) + all(eta == 0)
      bend <- central_difference(derivative, eta, rows, scale) / values[[2L]]
      values[[3L]] <- replace(bend, !is.finite(bend), 0)
    }
    values
  }
  list(
    callback = callback,
    limits = limits,
    size = size,
    batch_rows = max(host_batch_rows, size %/% 4L)
  )
}

host_variance <- function(family) {
  size <- max(1L, length(probe(family$variance, 0.5)))
  variance <- batch_member(family, "variance", size)
  support <- probe_support(family)
  callback <- function(mu, rows, derivatives) {
    if (!passes(family$validmu, mu)) {
      return(NULL)
    }
    v <- suppressWarnings(variance(mu, rows))
    if (!is.finite(sum(v)) || min(v) <= 0) {
      return(NULL)
    }
    if (!derivatives) {
      return(list(v))
    }
    room <- switch(
      support,
      real = abs(mu) + mean(abs(mu)),
      positive = mu,
      unit = mu * (1 - mu)
    )
    list(v, central_difference(variance, mu, rows, room))
  }
  list(
    callback = callback,
    support = support,
    size = size,
    batch_rows = max(host_batch_rows, size %/% 4L)
  )
}

# The mean is kept from crossing 0 or 1 if the variance vanishes there.
probe_support <- function(family) {
  vanishes <- function(mu) isTRUE(all(probe(family$variance, mu) == 0))
  if (!vanishes(0)) {
    return("real")
  }
  if (vanishes(1)) "unit" else "positive"
}
