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
  refuse_covariance(...names())
  labels <- attr(fit_terms(object), "term.labels")
  dropped <- dropped_terms(object, scope)
  selection <- plan_selection(object, scale, test, k)
  selection$reference <- selection$reference %||% object
  with_fit_source(object, function(source) {
    problem <- fit_problem(object, source, selection$reference$family)
    full <- own_model(object, problem)
    models <- each_refit(dropped, function(term) {
      refit_if_valid(problem, which(source$assign != term))
    })
    tests <- each_refit(models, function(model) {
      nested_test(problem, model, full, selection)
    })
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
  refuse_covariance(...names())
  if (!missing(scope)) {
    scope <- scope_labels(object, scope, function(upper) {
      add.scope(object, upper)
    })
  }
  if (missing(scope) || length(scope) == 0L) {
    abort("bad_argument", "`scope` has no terms to add.")
  }
  wider <- terms(with_terms(object, scope))
  own <- c(0L, match_terms(attr(object$terms, "term.labels"), wider))
  plan <- plan_selection(object, scale, test, k)
  with_fit_source(object, changes = list(formula = wider), function(source) {
    selection <- plan
    selection$reference <- plan$reference %||% widest_model(object, source)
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
