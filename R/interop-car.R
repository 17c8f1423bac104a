# car would refit with glm.fit(), and test against the chi-squared law.

#' @exportS3Method car::Anova qglm
Anova.qglm <- function(
  mod,
  type = c("II", "III", 2, 3),
  test.statistic = NULL,
  vcov. = NULL,
  singular.ok = NULL,
  ...
) {
  refuse_covariance(...names(), "cluster")
  type <- check_choice(as.character(type), "type", c("II", "III", "2", "3"))
  marginal <- type %in% c("III", "3")
  if (any(mod$aliased) && !(singular.ok %||% !marginal)) {
    abort(
      "singular", "Some coefficients are aliased, and `singular.ok` is FALSE."
    )
  }
  if (!is.null(vcov.)) {
    refuse_separated(mod, "A test with `vcov.`")
    wald <- getS3method("Anova", "default", envir = asNamespace("car"))
    test <- wald_test_name(mod, NULL, vcov.)
    return(wald(mod, type, test, vcov. = vcov., singular.ok = TRUE))
  }
  plan <- plan_test(
    mod,
    if (identical(test.statistic, "LR")) "LRT" else test.statistic
  )
  labels <- attr(fit_terms(mod), "term.labels")
  tests <- with_fit_source(mod, function(source) {
    test_term <- term_tester(mod, source, plan)
    each_refit(seq_along(labels), function(term) {
      test_term(term, if (!marginal) containing_terms(mod$terms, term))
    })
  })
  tests <- do.call(rbind, c(list(no_test), tests))[-1L, , drop = FALSE]
  columns <- test_columns(
    tests,
    plan,
    c(F = "F value", LRT = "LR Chisq", Rao = "Rao Chisq")
  )
  names(columns)[names(columns) == "Pr(>Chi)"] <- "Pr(>Chisq)"
  anova_table(
    c(list(Df = tests[, "df"]), columns),
    labels,
    c(
      paste0(
        "Analysis of deviance: type ", if (marginal) "III" else "II", " tests\n"
      ),
      paste("Response:", deparse1(mod$terms[[2L]])),
      test_heading(mod, plan)
    )
  )
}

containing_terms <- function(terms, term) {
  has <- attr(terms, "factors") > 0L
  setdiff(which(colSums(!has[has[, term], , drop = FALSE]) == 0), term)
}

# A function that tests one term with some others `ignored`.
term_tester <- function(fit, source, plan) {
  full <- own_model(fit)
  if (plan$test == "Wald") {
    covariance <- testing_covariance(fit, source, plan$vcov)
    return(function(term, ignored) {
      adjusted_wald_test(
        fit,
        covariance,
        source$assign == term,
        source$assign %in% ignored
      )
    })
  }
  problem <- fit_problem(fit, source)
  without <- function(terms) {
    if (length(terms) == 0L) {
      full
    } else {
      refit(problem, which(!source$assign %in% terms))
    }
  }
  function(term, ignored) {
    nested_test(
      problem,
      without(c(term, ignored)),
      without(ignored),
      plan,
      full
    )
  }
}

#' Test the part of some estimates that is uncorrelated with others
#'
#' @param tested,ignored Logical, one per coefficient.
#' @noRd
adjusted_wald_test <- function(fit, covariance, tested, ignored) {
  tested <- tested & !fit$aliased
  ignored <- ignored & !fit$aliased
  result <- replace(no_test, "df", sum(tested))
  if (!all(is.finite(fit$coefficients[tested | ignored]))) {
    return(result)
  }
  each <- coordinate_contrasts(fit$core$basis)
  contrasts <- each[, tested, drop = FALSE]
  if (any(ignored)) {
    others <- qr.Q(qr(unit_columns(each[, ignored, drop = FALSE]), tol = 0))
    spread <- crossprod(others, covariance$matrix)
    if (rcond(spread %*% others) < 1e-13) {
      return(result)
    }
    contrasts <- contrasts -
      others %*% solve(spread %*% others, spread %*% contrasts)
  }
  c(result[1:2], wald_test(fit, covariance, contrasts))
}

#' @exportS3Method car::linearHypothesis qglm
linearHypothesis.qglm <- function(
  model,
  hypothesis.matrix,
  rhs = NULL,
  test = NULL,
  vcov. = NULL,
  ...
) {
  refuse_separated(model, "linearHypothesis()")
  test <- wald_test_name(model, test, vcov.)
  table <- car::linearHypothesis.default(
    model,
    hypothesis.matrix,
    rhs,
    test,
    vcov.,
    ...
  )
  if (test != "F" || !has_own_clusters(model, vcov.)) {
    return(table)
  }
  weights <- hypothesis_weights(model, hypothesis.matrix)
  q <- nrow(weights)
  df <- with_fit_source(model, function(source) {
    sandwich <- cluster_sandwich(model, source, covariance_type(model))
    joint_df(sandwich, coordinate_contrasts(model$core$basis, weights))
  })
  # Hotelling's T-squared, as in cluster_wald_test().
  scaled <- if (isTRUE(df > q - 1)) table$F[2L] * (df - q + 1) / df else NA
  table[2L, c("F", "Den Df", "Pr(>F)")] <- f_test(scaled, q, df - q + 1)
  p_value_last(table)
}

# A row per hypothesis and a column per coefficient, aliased or not.
hypothesis_weights <- function(fit, hypothesis) {
  live <- !fit$aliased
  if (is.character(hypothesis)) {
    hypothesis <- car::makeHypothesis(names(fit$coefficients)[live], hypothesis)
  }
  rbind(hypothesis)[, seq_len(sum(live)), drop = FALSE] %*%
    diag(length(live))[live, , drop = FALSE]
}
