# Whether fits can be compared, and whether one is nested in another.

#' Check that fits share their rows and their variance
#'
#' @param fits List.
#' @return The largest fit.
#' @noRd
check_comparable <- function(fits) {
  lapply(fits, check_fit, "qglm", "...")
  largest <- fits[[which.max(elements(fits, "rank"))]]
  for (fit in fits) {
    if (!same_variance(fit, largest)) {
      abort(
        "different_variances", "The fits have different variances (",
        family_label(fit$family), "; ", family_label(largest$family),
        "), so their deviances cannot be compared. See compare_variance()."
      )
    }
    if (!same_rows(fit, largest)) {
      abort(
        "different_rows",
        "The fits differ in their rows, responses or weights: one has ",
        nobs(fit), " rows and another ", nobs(largest),
        ". Missing values in a variable of only one model can cause this."
      )
    }
  }
  largest
}

same_variance <- function(fit, largest) {
  if (isTRUE(fit[["estimated_parameter"]])) {
    return(identical(fit$family$family, largest$family$family))
  }
  if (identical(fit$family, largest$family)) {
    return(TRUE)
  }
  means <- fit_engine(largest)$constant[1L] * c(0.3, 0.7, 1)
  variances <- lapply(list(fit, largest), function(x) {
    probe(x$family$variance, means)
  })
  identical(williams_rho(fit$family), williams_rho(largest$family)) &&
    nearly_equal(variances[[1L]], variances[[2L]], 1e-12)
}

same_link <- function(a, b) identical(a$link, b$link)

# Williams's weights differ between fits to the same rows.
same_rows <- function(a, b) {
  weighted <- identical(williams_rho(a$family), williams_rho(b$family))
  totals <- c(
    "rows",
    "lowest",
    "highest",
    if (weighted) c("weight", "weighted_sum")
  )
  counted <- function(fit, name) {
    x <- bare(fit[[name]])
    if (length(x) > fit$survey$rows) x[bare(fit$prior.weights) > 0] else x
  }
  same <- function(x, y) is.null(x) || is.null(y) || nearly_equal(x, y, 1e-10)
  weights <- if (weighted) "prior.weights" else "trials"
  same(a$survey[totals], b$survey[totals]) &&
    same(counted(a, "y"), counted(b, "y")) &&
    same(counted(a, weights), counted(b, weights))
}

same_offset <- function(a, b) {
  if (!is.null(a[["parts"]]) || !is.null(b[["parts"]])) {
    return(identical(offset_terms(a), offset_terms(b)))
  }
  offset <- function(fit) fit[["offset"]] %||% fit[["design"]]$offset %||% 0
  all(offset(a) == offset(b), na.rm = TRUE)
}

# Names are not enough: a variable may have been recoded between the fits.
has_columns <- function(large, small) {
  agree <- function(a, b) {
    shared <- intersect(names(a), names(b))
    identical(.subset(a, shared), .subset(b, shared))
  }
  !is.null(small[["terms"]]) &&
    !is.null(large[["terms"]]) &&
    all(names(small$coefficients) %in% names(large$coefficients)) &&
    agree(small[["contrasts"]], large[["contrasts"]]) &&
    agree(small[["model"]], large[["model"]])
}

bind_columns <- function(chunk, other) {
  coding <- function(x) {
    list(names = x$names %||% character(x$p), blocks = x$blocks)
  }
  joined <- join_codings(list(coding(chunk), coding(other)), chunk$n)
  chunk[c("p", "names", "blocks")] <- joined[c("p", "names", "blocks")]
  chunk
}

# A fit with an offset of its own may be a special case that ranks cannot show.
check_nested <- function(fits) {
  for (i in seq_along(fits)[-1L]) {
    pair <- fits[i - 1:0][order(elements(fits[i - 1:0], "rank"))]
    small <- pair[[1L]]
    large <- pair[[2L]]
    if (has_columns(large, small) || !same_offset(small, large)) {
      next
    }
    both <- bind_columns(fit_chunk(large), fit_chunk(small))
    if (sum(!ranked_basis(both, fit_engine(large))$aliased) > large$rank) {
      abort(
        "not_nested", "Models ", i - 1L, " and ", i,
        " are not nested. qaic() can compare them."
      )
    }
  }
}

offset_terms <- function(fit) {
  variables <- as.list(attr(fit$terms, "variables"))[-1L]
  c(variables[attr(fit$terms, "offset")], fit$call[["offset"]])
}
