#' Wald tests of terms in a GEE fit
#'
#' `anova()` on one fit adds its terms in turn, and tests each in the model of
#' the terms so far. On several nested fits it tests each against the next, in
#' the larger of the two. `drop1()` tests each term in the full model.
#'
#' With the CR2, CR2P and CR3 covariances these are small-sample F tests, by
#' Tipton and Pustejovsky's Hotelling approximation; for one coefficient, F is
#' the square of the summary's t. With other covariances the denominator has
#' infinite degrees of freedom, so the test is the chi-squared one. A test is
#' `NA` if there are too few clusters for so many coefficients at once.
#'
#' `car::Anova()`, `car::linearHypothesis()` and `lmtest::waldtest()` give the
#' same kind of test, or a chi-squared one if you give them a covariance matrix.
#' For the first two, `vcov.` may also name a type. `multcomp::glht()` gets the
#' least degrees of freedom of any coefficient, and marginaleffects uses the
#' normal law unless you give it `df`. `emmeans::joint_tests()` leaves out the
#' Hotelling correction, so its p-values are a little smaller.
#'
#' @param object A [qgee()] fit.
#' @param ... For `anova()`, further fits to the same rows.
#' @param scope A formula or character vector: the terms to test. By default,
#'   those that are not part of an interaction.
#' @param vcov String: another type of covariance, or `NULL`.
#' @param test Not used: the covariance decides between F and chi-squared.
#' @return A data frame of class `"anova"`, with the columns `Df`, `Den Df`, `F`
#'   and `Pr(>F)`.
#' @references Tipton, E. and Pustejovsky, J. E. (2015). Small-sample
#'   adjustments for tests of moderators and model fit using robust variance
#'   estimation in meta-regression. *Journal of Educational and Behavioral
#'   Statistics* 40, 604-634.
#' @examples
#' fit <- qgee(outcome ~ treat + factor(visit), binomial, respiratory_trial,
#'   id = id, corstr = "exchangeable"
#' )
#' drop1(fit)
#' anova(update(fit, . ~ treat + visit), fit)
#' @export
anova.qgee <- function(object, ..., vcov = NULL, test = NULL) {
  fits <- list(object, ...)
  lapply(fits, check_fit, "qgee", "...")
  fits <- lapply(fits, with_covariance, vcov, "vcov")
  if (length(fits) == 1L) sequential_wald(fits[[1L]]) else nested_wald(fits)
}

#' @rdname anova.qgee
#' @export
drop1.qgee <- function(object, scope, vcov = NULL, test = NULL, ...) {
  object <- with_vcov_argument(object, vcov, ...names())
  labels <- attr(object$terms, "term.labels")
  dropped <- dropped_terms(object, scope)
  tests <- with_gee_rows(object, function(source, engine) {
    lapply(dropped, function(term) {
      contrasts <- zero_contrasts(object, object$assign == term)
      gee_wald_test(object, source, engine, contrasts)
    })
  })
  wald_anova(tests, labels[dropped], object, "each term in the full model")
}

sequential_wald <- function(fit) {
  labels <- attr(fit$terms, "term.labels")
  tests <- with_gee_rows(fit, function(source, engine) {
    lapply(seq_along(labels), function(term) {
      columns <- which(fit$assign <= term)
      so_far <- fit
      if (term < length(labels)) {
        source <- modify_chunks(source, pick_columns, columns)
        so_far <- fit_gee(source, engine, fit$spec)
      }
      contrasts <- zero_contrasts(so_far, fit$assign[columns] == term)
      gee_wald_test(so_far, source, engine, contrasts)
    })
  })
  wald_anova(tests, labels, fit, "terms added in turn, first to last")
}

nested_wald <- function(fits) {
  steps <- seq_along(fits)[-1L]
  tests <- lapply(steps, function(k) {
    pair <- fits[k - 1:0]
    pair <- pair[order(vapply(pair, `[[`, 0, "rank"))]
    check_same_gee_data(pair, any_estimate = TRUE)
    contrasts <- nesting_contrasts(pair[[1L]], pair[[2L]])
    with_gee_rows(pair[[2L]], function(source, engine) {
      gee_wald_test(pair[[2L]], source, engine, contrasts)
    })
  })
  formulas <- vapply(fits, function(fit) deparse1(formula(fit)), "")
  wald_anova(
    c(list(rep(NA, 4L)), tests),
    seq_along(fits),
    fits[[which.max(vapply(fits, `[[`, 0, "rank"))]],
    paste0(
      "nested models\n",
      paste0("\nModel ", seq_along(fits), ": ", formulas, collapse = "")
    )
  )
}

# Fits that estimate the same thing from the same rows. A Wald test uses only
# one fit's variance, so there estimates of its parameter may differ.
check_same_gee_data <- function(fits, any_estimate = FALSE) {
  essentials <- function(fit) {
    weighted <- !(any_estimate && fit$estimated_parameter) ||
      fit$family$family != "quasi_williams"
    list(
      fit$survey[c("rows", if (weighted) c("weight", "weighted_sum"))],
      fit$layout$count,
      unname(fit[["y"]]),
      if (weighted) unname(fit$prior.weights)
    )
  }
  variance <- function(fit) {
    if (any_estimate && fit$estimated_parameter) {
      return(fit$family$family)
    }
    fit$family$variance(fit_engine(fits[[1L]])$constant[1L] * c(1, 0.5))
  }
  for (fit in fits[-1L]) {
    if (!isTRUE(all.equal(essentials(fit), essentials(fits[[1L]])))) {
      abort(
        "not_comparable",
        "The fits do not have the same rows, responses, weights and clusters."
      )
    }
    if (!isTRUE(all.equal(variance(fit), variance(fits[[1L]])))) {
      abort("not_comparable", "The fits have different variance functions.")
    }
  }
}

#' What the data can test of the claim that some coefficients are zero
#'
#' @param columns Logical, one for each coefficient.
#' @return A matrix with a contrast of the coordinates in each column.
#' @noRd
zero_contrasts <- function(fit, columns) {
  weights <- diag(length(columns))[columns, , drop = FALSE]
  if (!is.null(fit$null_space)) {
    free <- fit$null_space$coefficients[columns, , drop = FALSE]
    weights <- crossprod(orthogonal_complement(free), weights)
  }
  coordinate_contrasts(fit$core$basis, weights)
}

orthogonal_complement <- function(x) {
  decomposition <- qr(x)
  beyond <- seq_len(nrow(x)) > decomposition$rank
  qr.Q(decomposition, complete = TRUE)[, beyond, drop = FALSE]
}

# The contrasts of the larger fit that are zero throughout the smaller model.
# Without the rows, only names can show that one model lies within the other.
nesting_contrasts <- function(small, large) {
  check_nested <- function(nested) {
    if (!isTRUE(nested)) {
      abort(
        "not_comparable", "The models are not nested: ",
        deparse1(formula(small)), " is no special case of ",
        deparse1(formula(large)), ", with the same link and offset."
      )
    }
  }
  check_nested(identical(small$family$link, large$family$link))
  if (is.null(small[["model"]]) || is.null(large[["model"]])) {
    kept <- names(small$coefficients)
    check_nested(all(kept %in% names(large$coefficients)))
    check_nested(identical(offset_terms(small), offset_terms(large)))
    return(zero_contrasts(large, !names(large$coefficients) %in% kept))
  }
  check_nested(all.equal(small[["offset"]], large[["offset"]]))
  inner <- basis_design(small)
  outer <- qr(basis_design(large), tol = 1e-12)
  check_nested(all(
    colSums(qr.resid(outer, inner)^2) <= 1e-14 * colSums(inner^2)
  ))
  contrasts <- matrix(0, length(large$aliased), large$rank - small$rank)
  contrasts[!large$aliased, ] <- orthogonal_complement(qr.coef(outer, inner))
  contrasts
}

basis_design <- function(fit) {
  chunk <- gee_prediction_chunk(fit, NULL)
  chunk <- with_rows(chunk, which(fit$prior.weights > 0))
  dense_design(chunk, fit$core$basis)[, !fit$aliased, drop = FALSE]
}

gee_wald_test <- function(fit, source, engine, contrasts, null = 0) {
  sandwich <- gee_sandwich(fit, source, engine)
  cluster_wald_test(
    sandwich,
    fit$inference$covariance,
    contrasts,
    if (uses_satterthwaite(fit$spec$vcov)) {
      joint_df(sandwich, contrasts)
    } else {
      Inf
    },
    null
  )
}

wald_anova <- function(tests, labels, fit, subject) {
  table <- matrix(
    as.double(unlist(tests)),
    ncol = 4L,
    byrow = TRUE,
    dimnames = list(labels, c("Df", "Den Df", "F", "Pr(>F)"))
  )
  structure(
    as.data.frame(table),
    heading = paste0("Wald tests (", fit$spec$vcov, ") of ", subject, "\n"),
    class = c("anova", "data.frame")
  )
}
