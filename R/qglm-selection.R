# The criterion by which drop1(), add1() and step() select terms.

# The model of all columns, with the variance's parameter estimated if the
# fit's was.
widest_model <- function(fit, source) {
  problem <- fit_problem(fit, source)
  if (isTRUE(fit[["estimated_parameter"]])) {
    problem$settings$delta <- fit$delta
    problem <- fit_problem(fit, source, estimate_parameter(problem)$family)
  }
  refit(problem, seq_len(source$p))
}

# The plan of the tests, with the penalty `k` and the `reference` of a search.
plan_selection <- function(fit, scale, test, k) {
  known <- if (check_number(scale, "scale", 0) > 0) scale
  reference <- search_reference()
  plan <- plan_test(fit, test %||% if (!is.null(reference)) "none", known)
  c(
    plan,
    list(
      k = check_number(k, "k", 0),
      reference = reference,
      searching = !is.null(reference)
    )
  )
}

#' The largest model of the call to step() or stepAIC() that is under way
#'
#' They pass nothing from one model to the next but the user's `scale`, and
#' QAICs with different c-hats cannot be compared. So we look in their frame,
#' where `object` is the first fit and `fadd` has the terms of the upper scope.
#'
#' @return A fit, or NULL if there is no such call.
#' @noRd
search_reference <- function() {
  searches <- c(step, if (isNamespaceLoaded("MASS")) MASS::stepAIC)
  is_search <- function(i) any(vapply(searches, identical, NA, sys.function(i)))
  depth <- Find(is_search, seq_len(sys.nframe()), right = TRUE)
  frame <- if (!is.null(depth)) sys.frame(depth)
  first <- frame$object
  if (!inherits(first, "qglm")) {
    return(NULL)
  }
  upper <- colnames(frame$fadd)
  needless <- first$family$family %in% c("binomial", "poisson", scale_families)
  if (needless || !anyNA(match_terms(upper, first$terms))) {
    return(first)
  }
  family <- first$family
  if (isTRUE(first[["estimated_parameter"]])) {
    family <- set_parameter(family, NULL)
  }
  call <- stored_call(
    first,
    list(formula = with_terms(first, upper), family = family)
  )
  call$start <- NULL
  suppressWarnings(eval(call, environment(first$terms)), "quasifit_warning")
}

# A list of one element, AIC or QAIC, with a value per model: NA if undefined.
selection_criterion <- function(fit, problem, models, selection) {
  deviance <- elements(models, "deviance")
  rank <- elements(models, "rank")
  engine <- problem$engine
  if (engine$likelihood %in% scale_families) {
    misfit <- vapply(
      models,
      minus_twice_log_likelihood,
      0,
      chunk = problem$source,
      engine = engine
    )
    return(list(AIC = misfit + selection$k * rank))
  }
  if (!is.na(fit$aic) && is.null(selection$dispersion)) {
    constant <- fit$aic - 2 * fit$rank - fit$deviance
    return(list(AIC = constant + deviance + selection$k * rank))
  }
  c_hat <- selection$dispersion %||% pearson_dispersion(selection$reference)
  misfit <- deviance - 2 * saturated_likelihood(problem)
  list(QAIC = misfit / c_hat + selection$k * (rank + 1))
}

#' @export
extractAIC.qglm <- function(fit, scale = 0, k = 2, ...) {
  if (check_number(scale, "scale", 0) == 0 && !is.na(fit$aic)) {
    return(c(fit$rank, fit$aic + (check_number(k, "k", 0) - 2) * fit$rank))
  }
  selection <- plan_selection(fit, scale, "none", k)
  selection$reference <- selection$reference %||% fit
  criterion <- with_fit_source(fit, function(source) {
    problem <- fit_problem(fit, source, selection$reference$family)
    selection_criterion(fit, problem, list(own_model(fit, problem)), selection)
  })
  if (is.na(criterion[[1L]])) {
    abort_no_qaic(selection$reference)
  }
  c(fit$rank, criterion[[1L]])
}
