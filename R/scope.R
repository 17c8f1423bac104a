# The `scope` of drop1(), add1() and step().

#' The term labels that a `scope` stands for
#'
#' @param pick Function of the terms of a formula `scope`, that gives labels.
#' @noRd
scope_labels <- function(fit, scope, pick = labels) {
  if (is.character(scope)) {
    return(scope)
  }
  if (!inherits(scope, c("formula", "lm", "qgee"))) {
    abort(
      "bad_argument",
      "`scope` must be a formula or term labels, not ", describe(scope), "."
    )
  }
  rethrow(
    pick(terms(update.formula(fit_terms(fit), formula(scope)))),
    "bad_argument",
    "`scope` cannot be read"
  )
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

# The numbers of the terms that drop1() is to test.
dropped_terms <- function(fit, scope) {
  terms <- fit_terms(fit)
  labels <- if (missing(scope)) drop.scope(terms) else scope_labels(fit, scope)
  dropped <- match_terms(labels, terms)
  if (anyNA(dropped)) {
    abort(
      "bad_argument", "`scope` has terms that are not in the model: ",
      enumerate(labels[is.na(dropped)]), "."
    )
  }
  dropped
}
