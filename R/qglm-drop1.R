#' Add or drop single terms
#'
#' `drop1()` tests each term that can be dropped, and `add1()` each that can be
#' added. The tests are those of [anova.qglm()], on the dispersion of the larger
#' model of each pair.
#'
#' The table has the AIC if the family has a likelihood, and otherwise the QAIC
#' if [qaic()] is defined. Its c-hat, and any estimated variance parameter, come
#' from the model with all the terms in the table.
#'
#' [step()] and `MASS::stepAIC()` select by the same criterion, which they call
#' AIC. They keep one c-hat throughout: `scale` if you give it, and otherwise
#' that of the largest model in their `scope`.
#'
#' @inheritParams anova.qglm
#' @param scope A formula, or term labels: the terms to try. For `drop1()` the
#'   default is every term that no other contains.
#' @param scale Number: a known dispersion, or 0 to estimate it.
#' @param k Number: the criterion's penalty per parameter.
#' @param ... Not used.
#' @return A table of class `"anova"`.
#' @examples
#' fit <- qglm(breaks ~ wool + tension, quasipoisson, warpbreaks)
#' drop1(fit)
#' add1(fit, ~ wool * tension)
#' step(fit, ~ wool * tension, trace = 0)
#' @export
drop1.qglm <- function(object, scope, scale = 0, test = NULL, k = 2, ...) {
  labels <- attr(fit_terms(object), "term.labels")
  scope <- if (missing(scope)) drop.scope(object) else scope
  if (!is.character(scope)) {
    scope <- attr(terms(update.formula(object$terms, scope)), "term.labels")
  }
  dropped <- match_terms(scope, object$terms)
  if (anyNA(dropped)) {
    abort(
      "bad_argument",
      "`scope` has terms that the model lacks: ",
      enumerate(scope[is.na(dropped)]), "."
    )
  }
  selection <- plan_selection(object, scale, test, k)
  with_fit_source(object, function(source) {
    reference <- selection$reference %||% object
    problem <- fit_problem(object, source, reference$family)
    full <- own_model(object, problem)
    models <- each_refit(dropped, function(term) {
      refit(problem, which(source$assign != term))
    })
    tests <- each_refit(models, function(model) {
      nested_test(problem, model, full, selection)
    })
    selection$reference <- reference
    single_term_table(
      object,
      problem,
      c(list(full), models),
      tests,
      selection,
      labels[dropped],
      "deletions"
    )
  })
}

#' @rdname drop1.qglm
#' @export
add1.qglm <- function(object, scope, scale = 0, test = NULL, k = 2, ...) {
  if (!missing(scope) && !is.character(scope)) {
    scope <- add.scope(object, update.formula(fit_terms(object), scope))
  }
  if (missing(scope) || length(scope) == 0L) {
    abort("bad_argument", "`scope` has no terms to add.")
  }
  wider <- terms(with_terms(object, scope))
  own <- c(0L, match_terms(attr(object$terms, "term.labels"), wider))
  selection <- plan_selection(object, scale, test, k)
  with_fit_source(object, changes = list(formula = wider), function(source) {
    selection$reference <- selection$reference %||% widest_model(object, source)
    problem <- fit_problem(object, source, selection$reference$family)
    base <- refit(problem, which(source$assign %in% own))
    models <- each_refit(match_terms(scope, wider), function(term) {
      refit(problem, union(base$columns, which(source$assign == term)))
    })
    tests <- each_refit(models, function(model) {
      nested_test(problem, base, model, selection)
    })
    single_term_table(
      object,
      problem,
      c(list(base), models),
      tests,
      selection,
      scope,
      "additions"
    )
  })
}

# The fit's formula with more terms. Labels are deparsed terms, as in add1().
with_terms <- function(fit, labels) {
  more <- rethrow(
    reformulate(c(".", labels)),
    "bad_argument",
    "`scope` cannot be read"
  )
  update.formula(fit_terms(fit), more)
}

# Terms are matched by their variables, since a:b is b:a.
match_terms <- function(labels, terms) {
  variables <- function(terms) {
    pattern <- attr(terms, "factors")
    lapply(seq_along(attr(terms, "term.labels")), function(term) {
      sort(rownames(pattern)[pattern[, term] > 0L])
    })
  }
  wanted <- rethrow(
    lapply(labels, function(label) {
      unlist(variables(terms(reformulate(label))))
    }),
    "bad_argument",
    "`scope` cannot be read"
  )
  match(wanted, variables(terms))
}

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
  needless <- first$family$family %in% likelihood_families
  if (needless || !anyNA(match_terms(upper, first$terms))) {
    return(first)
  }
  call <- first$call
  call$formula <- with_terms(first, upper)
  call$start <- NULL
  suppressWarnings(eval(call, environment(first$terms)), "quasifit_warning")
}

likelihood_families <- c(
  "binomial",
  "poisson",
  "gaussian",
  "Gamma",
  "inverse.gaussian"
)

single_term_table <- function(
  fit,
  problem,
  models,
  tests,
  selection,
  labels,
  kind
) {
  tests <- do.call(rbind, c(list(no_test), tests))
  criterion <- selection_criterion(fit, problem, models, selection)
  if (selection$searching) {
    names(criterion) <- "AIC"
  }
  scaled <- !is.null(selection$dispersion) || estimates_dispersion(fit)
  statistics <- if (scaled) {
    c(F = "F value", LRT = "scaled dev.", Rao = "scaled Rao sc.")
  } else {
    c(F = "F value", LRT = "LRT", Rao = "Rao score")
  }
  anova_table(
    c(
      list(Df = tests[, "df"], Deviance = elements(models, "deviance")),
      if (!anyNA(criterion[[1L]])) criterion,
      test_columns(tests, selection, statistics)
    ),
    c("<none>", labels),
    c(
      paste0("Single term ", kind, "\n"),
      paste("Model:", model_label(fit)),
      test_heading(fit, selection)
    )
  )
}

# A list of one element, AIC or QAIC, with a value per model: NA if undefined.
selection_criterion <- function(fit, problem, models, selection) {
  deviance <- elements(models, "deviance")
  rank <- elements(models, "rank")
  engine <- problem$engine
  if (engine$likelihood %in% c("gaussian", "Gamma", "inverse.gaussian")) {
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
