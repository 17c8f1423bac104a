#' Compare variance functions
#'
#' Refits a model under each of several families, and ranks them by the Gaussian
#' pseudo-likelihood, \eqn{-\frac12 \sum \{r^2/\phi + \log(2\pi\phi V(\mu)/w)\}}
#' at \eqn{\phi = X^2/n}. Here \eqn{r} is the Pearson residual and \eqn{X^2} the
#' sum of their squares. Unlike [extended_ql()], it is defined when responses
#' lie on the boundary.
#'
#' The default families keep the fit's link. For proportions they have the
#' binomial and Wedderburn's variances, and Williams's if the numbers of trials
#' differ. Otherwise they have the powers 1 and 2, an estimated power, and for
#' counts an estimated negative binomial; and the power 0 if that is the fit's.
#' A default family that cannot be fitted is left out with a warning.
#'
#' @inheritParams check_variance
#' @param families A list of [family] objects, or of functions that return them.
#'   Names label the rows. `NULL` means those in Details.
#' @return A data frame with a row per family: its label `variance`, its
#'   `parameter` if it has one, Pearson's `dispersion`, `extended_ql`,
#'   `pseudo_likelihood`, and `delta`. That is on the scale of AIC, charges 2
#'   for an estimated parameter, and is 0 for the best. [plot()] shows each
#'   family's [check_variance()] side by side.
#' @examples
#' fit <- qglm(proportion ~ site + variety, quasibinomial, leaf_blotch)
#' comparison <- compare_variance(fit, list(quasibinomial, quasi_wedderburn))
#' comparison
#' plot(comparison)
#' @export
compare_variance <- function(fit, families = NULL, bins = 5, level = 0.95) {
  check_fit(fit, "qglm")
  check_number(bins, "bins", 1, 1e4, whole = TRUE)
  check_level(level)
  given <- if (!is.null(families)) as_families(families, parent.frame())
  candidates <- with_fit_source(fit, function(source) {
    families <- given %||% usual_families(fit, source)
    try_family <- if (is.null(given)) assess_if_possible else assess_family
    found <- each_refit(families, function(family) {
      try_family(fit, source, family, bins, level)
    })
    Filter(Negate(is.null), setNames(found, names(families)))
  })
  if (length(candidates) == 0L) {
    abort(
      "bad_data", "None of the usual variances can be fitted: give `families`."
    )
  }
  table <- do.call(rbind, unname(lapply(candidates, `[[`, "row")))
  table$variance <- make.unique(fill_labels(names(candidates), table$variance))
  table$delta <- table$delta - min(table$delta)
  structure(
    table,
    checks = setNames(lapply(candidates, `[[`, "check"), table$variance),
    class = c("variance_comparison", "data.frame")
  )
}

as_families <- function(families, env) {
  if (inherits(families, "family") || is.function(families)) {
    families <- list(families)
  }
  if (length(families) == 0L) {
    abort("bad_argument", "`families` must have at least one family.")
  }
  lapply(families, function(x) family_engine(as_family(x, env))$family)
}

usual_families <- function(fit, source) {
  link <- family_link(fit$family)
  support <- fit_engine(fit)$variance$support
  counts <- sum_chunks(source, count_fractions, support) == 0
  if (support == "unit") {
    trials <- unique(unlist(map_chunks(source, distinct_trials)))
    return(c(
      list(binomial = quasibinomial(link), Wedderburn = quasi_wedderburn(link)),
      if (counts && length(trials) > 1L) {
        list(Williams = quasi_williams(NULL, link))
      }
    ))
  }
  c(
    if (support == "real") list(constant = quasi_power(0, link)),
    list(
      mu = quasi_power(1, link),
      `mu^2` = quasi_power(2, link),
      `mu^p` = quasi_power(NULL, link)
    ),
    if (counts) list(`mu + mu^2/k` = quasi_negbin(NULL, link))
  )
}

distinct_trials <- function(chunk) unique(row_trials(chunk))

assess_if_possible <- function(fit, source, family, bins, level) {
  tryCatch(
    assess_family(fit, source, family, bins, level),
    quasifit_error = function(e) {
      warn(
        "family_left_out",
        family_label(family), " is left out. ", conditionMessage(e)
      )
      NULL
    }
  )
}

# A list of the family's `row` in the table, and of its binned `check`.
assess_family <- function(fit, source, family, bins, level) {
  bounds <- family_engine(family)$variance$bounds
  if (source$survey$lowest < bounds[1L] || source$survey$highest > bounds[2L]) {
    abort(
      "bad_data",
      "The response lies outside the range of the ", family$family, " family."
    )
  }
  problem <- fit_problem(fit, source, family)
  problem$settings$delta <- fit$delta
  estimated <- anyNA(family_parameter(family))
  if (estimated) {
    problem <- fit_problem(fit, source, estimate_parameter(problem)$family)
    problem$settings$delta <- fit$delta
  }
  model <- describe_solution(problem, solve_penalised(problem, NULL))
  likelihoods <- variance_likelihoods(model, problem$source)
  list(
    row = data.frame(
      variance = family_label(model$family),
      parameter = unname(family_parameter(model$family) %||% NA_real_),
      dispersion = pearson_dispersion(model),
      t(likelihoods),
      delta = 2 * (estimated - likelihoods[["pseudo_likelihood"]])
    ),
    check = if (!is_in_parts(source)) {
      bin_variance(model, standardised_rows(model, problem$source), bins, level)
    }
  )
}

#' @export
print.variance_comparison <- function(x, digits = 4L, ...) {
  print(as.data.frame(x), digits = digits, row.names = FALSE)
  invisible(x)
}
