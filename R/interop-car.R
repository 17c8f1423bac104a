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
  marginal <- is_type_three(mod, type, singular.ok)
  if (!is.null(vcov.)) {
    refuse_separated(mod, "A test with `vcov.`")
    test <- wald_test_name(mod, NULL, vcov.)
    return(car_wald_tests(mod, marginal, test, vcov.))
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

#' @exportS3Method car::Anova qgee
Anova.qgee <- function(
  mod,
  type = c("II", "III", 2, 3),
  test.statistic = NULL,
  vcov. = NULL,
  singular.ok = NULL,
  ...
) {
  refuse_covariance(...names(), "cluster", "`vcov.`")
  marginal <- is_type_three(mod, type, singular.ok)
  if (!is.null(vcov.) && !is.character(vcov.)) {
    return(car_wald_tests(mod, marginal, "Chisq", vcov.))
  }
  mod <- with_covariance(mod, vcov., "vcov.")
  labels <- attr(mod$terms, "term.labels")
  tests <- with_gee_rows(mod, function(source, engine) {
    lapply(seq_along(labels), function(term) {
      ignored <- if (!marginal) containing_terms(mod$terms, term)
      adjusted_gee_test(mod, source, engine, term, ignored)
    })
  })
  subject <- paste("type", if (marginal) "III" else "II")
  wald_anova(tests, labels, mod, subject)
}

adjusted_gee_test <- function(fit, source, engine, term, ignored) {
  contrasts <- zero_contrasts(fit, fit$assign %in% c(term, ignored))
  others <- zero_contrasts(fit, fit$assign %in% ignored)
  if (ncol(others) == ncol(contrasts)) {
    return(c(0, NA, NA, NA))
  }
  if (ncol(others) > 0L) {
    within <- qr.coef(qr(contrasts, tol = 0), others)
    contrasts <- contrasts %*% orthogonal_complement(within)
    count <- ncol(contrasts)
    contrasts <- uncorrelated_part(contrasts, others, fit$inference$covariance)
    if (is.null(contrasts)) {
      return(c(count, NA, NA, NA))
    }
  }
  gee_wald_test(fit, source, engine, contrasts)
}

is_type_three <- function(mod, type, singular.ok) {
  type <- check_choice(as.character(type), "type", c("II", "III", "2", "3"))
  marginal <- type %in% c("III", "3")
  if (any(mod$aliased) && !(singular.ok %||% !marginal)) {
    abort(
      "singular", "Some coefficients are aliased, and `singular.ok` is FALSE."
    )
  }
  marginal
}

car_wald_tests <- function(fit, marginal, test, covariance) {
  wald <- utils::getS3method("Anova", "default", envir = asNamespace("car"))
  type <- if (marginal) "III" else "II"
  wald(fit, type, test, vcov. = covariance, singular.ok = TRUE)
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
    others <- each[, ignored, drop = FALSE]
    contrasts <- uncorrelated_part(contrasts, others, covariance$matrix)
    if (is.null(contrasts)) {
      return(result)
    }
  }
  c(result[1:2], wald_test(fit, covariance, contrasts))
}

# NULL if the covariance cannot measure all the `others`.
uncorrelated_part <- function(contrasts, others, covariance) {
  others <- qr.Q(qr(unit_columns(others), tol = 0))
  spread <- crossprod(others, covariance)
  blind <- any(blind_contrasts(covariance, others))
  if (blind || rcond(spread %*% others) < 1e-13) {
    return(NULL)
  }
  contrasts - others %*% solve(spread %*% others, spread %*% contrasts)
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
    vcov. %||% hypothesis_covariance(model, hypothesis.matrix),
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

#' @exportS3Method car::linearHypothesis qgee
linearHypothesis.qgee <- function(
  model,
  hypothesis.matrix,
  rhs = NULL,
  test = NULL,
  vcov. = NULL,
  ...
) {
  if (!is.null(vcov.) && !is.character(vcov.)) {
    return(car::linearHypothesis.default(
      model,
      hypothesis.matrix,
      rhs,
      "Chisq",
      vcov.,
      ...
    ))
  }
  model <- with_covariance(model, vcov., "vcov.")
  weights <- hypothesis_weights(model, hypothesis.matrix)
  if (is.character(hypothesis.matrix)) {
    live <- names(model$coefficients)[!model$aliased]
    rhs <- rbind(car::makeHypothesis(live, hypothesis.matrix, rhs))[, "*rhs*"]
  }
  contrasts <- coordinate_contrasts(model$core$basis, weights)
  tested <- with_gee_rows(model, function(source, engine) {
    gee_wald_test(model, source, engine, contrasts, rhs %||% 0)
  })
  wald_anova(list(tested), "hypothesis", model, "a linear hypothesis")
}

# car's products would spread the NA of coefficients that rest on one cluster to
# every hypothesis. NULL if there are none.
hypothesis_covariance <- function(fit, hypothesis) {
  own <- fit_covariance(fit)$matrix
  if (!any(blind_coefficients(fit, own))) {
    return(NULL)
  }
  basis <- fit$core$basis
  contrasts <- coordinate_contrasts(basis, hypothesis_weights(fit, hypothesis))
  if (any(blind_contrasts(own, contrasts))) {
    refuse_blind(fit, own)
  }
  unmasked_covariance(basis, own)[!fit$aliased, !fit$aliased, drop = FALSE]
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
