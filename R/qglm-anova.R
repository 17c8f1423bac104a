#' Analysis of deviance
#'
#' With one fit, tests its terms in the order of the formula. With several,
#' tests each against the next.
#'
#' The default test is F on Pearson's dispersion, taken from the largest model.
#' It is chi-squared if the family fixes the dispersion, and a Wald test if the
#' fit has a robust covariance, since a drop in deviance relies on the variance
#' function and on independent rows. With clusters, the Wald test is the
#' small-sample one of Tipton and Pustejovsky (2015).
#'
#' An estimated variance parameter is held at the largest model's value.
#' Penalised fits are compared under the larger model's penalty, as Heinze and
#' Schemper (2002) propose. Deviance tests stay valid under separation; Wald
#' tests of coefficients that diverge are `NA`.
#'
#' @param object A [qglm()] fit.
#' @param ... Further fits, nested, to the same rows and with the same variance.
#' @param dispersion A positive number to use as the known dispersion, or
#'   `NULL`.
#' @param test String: `"F"`, `"Chisq"` or its synonym `"LRT"`, `"Rao"`,
#'   `"Wald"` or `"none"`. `NULL` chooses as in Details. `"F"` uses
#'   Pearson's dispersion whatever the family.
#' @return A table of class `"anova"`.
#' @references Heinze, G. and Schemper, M. (2002). A solution to the problem of
#'   separation in logistic regression. *Statistics in Medicine* 21, 2409-2419.
#'
#'   Tipton, E. and Pustejovsky, J. E. (2015). Small-sample adjustments for
#'   tests of moderators and model fit using robust variance estimation in
#'   meta-regression. *Journal of Educational and Behavioral Statistics* 40,
#'   604-634.
#' @seealso [drop1.qglm()], [qaic()].
#' @examples
#' fit <- qglm(breaks ~ wool * tension, quasipoisson, warpbreaks)
#' anova(fit)
#' anova(update(fit, . ~ tension), fit)
#' @export
anova.qglm <- function(object, ..., dispersion = NULL, test = NULL) {
  if (...length() > 0L) {
    refuse_covariance(...names())
    return(anova_between(unname(list(object, ...)), test, dispersion))
  }
  labels <- attr(fit_terms(object), "term.labels")
  plan <- plan_test(object, test, dispersion)
  table <- with_fit_source(object, function(source) {
    problem <- fit_problem(object, source)
    models <- each_refit(seq_along(labels), function(term) {
      refit_if_valid(problem, which(source$assign < term))
    })
    chain_columns(problem, c(models, list(own_model(object))), plan)
  })
  anova_table(
    c(table[c(3:4, 1:2)], table[-(1:4)]),
    c("NULL", labels),
    c(
      "Analysis of deviance: terms added in order\n",
      paste("Response:", deparse1(object$terms[[2L]])),
      test_heading(object, plan)
    )
  )
}

# The table's columns for models that are each tested against the next.
chain_columns <- function(problem, models, plan) {
  ranks <- elements(models, "rank")
  largest <- models[[which.max(ranks)]]
  tests <- each_refit(seq_along(models)[-1L], function(i) {
    pair <- models[i - 1:0][order(ranks[i - 1:0])]
    nested_test(problem, pair[[1L]], pair[[2L]], plan, largest)
  })
  tests <- do.call(rbind, c(list(no_test), tests))
  direction <- c(NA, sign(diff(ranks)))
  columns <- test_columns(tests, plan, c(F = "F", Rao = "Rao"))
  if (plan$test == "Rao") {
    # As in glm(), it is on the scale of the deviance.
    columns$Rao <- direction * columns$Rao * test_scale(largest, plan)[1L]
  }
  c(
    list(
      `Resid. Df` = elements(models, "df.residual"),
      `Resid. Dev` = elements(models, "deviance"),
      Df = direction * tests[, "df"],
      Deviance = direction * tests[, "drop"]
    ),
    columns
  )
}

anova_between <- function(fits, test, dispersion) {
  largest <- check_comparable(fits)
  if (
    any(elements(fits, "delta") != largest$delta) ||
      !all(vapply(
        fits,
        function(fit) same_link(fit$family, largest$family),
        NA
      ))
  ) {
    abort("not_nested", "The fits differ in their link or their penalty.")
  }
  plan <- plan_test(largest, test, dispersion)
  stored <- largest$delta == 0 &&
    !plan$test %in% c("Wald", "Rao") &&
    all(vapply(
      fits,
      function(fit) same_parameter(fit$family, largest$family),
      NA
    ))
  table <- if (stored) {
    check_nested(fits)
    problem <- list(engine = fit_engine(largest), settings = list(delta = 0))
    chain_columns(problem, lapply(fits, own_model), plan)
  } else {
    refitted_chain(fits, largest, plan)
  }
  formulas <- vapply(fits, model_label, "")
  anova_table(
    table,
    seq_along(fits),
    c(
      "Analysis of deviance\n",
      paste0("Model ", seq_along(fits), ": ", formulas),
      test_heading(largest, plan)
    )
  )
}

refitted_chain <- function(fits, largest, plan) {
  if (!all(vapply(fits, same_offset, NA, largest))) {
    abort("unsupported", "This test needs fits that have the same offset.")
  }
  check_nested(fits)
  with_fit_source(largest, function(source) {
    columns <- vector("list", length(fits))
    for (i in seq_along(fits)) {
      columns[[i]] <- match(names(fits[[i]]$coefficients), source$names)
      if (!has_columns(largest, fits[[i]])) {
        columns[[i]] <- source$p + seq_along(fits[[i]]$coefficients)
        source <- bind_columns(source, fit_chunk(fits[[i]]))
      }
    }
    problem <- fit_problem(largest, source)
    chain_columns(
      problem,
      each_refit(columns, function(j) refit(problem, j)),
      plan
    )
  })
}
