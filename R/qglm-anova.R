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
#'   `"Wald"` or `"none"`. `NULL` chooses as described below. `"F"` uses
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

elements <- function(models, name) vapply(models, `[[`, 0, name)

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

model_label <- function(fit) {
  if (is.null(fit[["terms"]])) {
    return(paste(length(fit$coefficients), "columns"))
  }
  deparse1(formula(fit$terms))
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

bind_columns <- function(chunk, other) {
  coding <- function(x) {
    list(names = x$names %||% character(x$p), blocks = x$blocks)
  }
  joined <- join_codings(list(coding(chunk), coding(other)), chunk$n)
  chunk[c("p", "names", "blocks")] <- joined[c("p", "names", "blocks")]
  chunk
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

same_offset <- function(a, b) {
  if (!is.null(a[["parts"]]) || !is.null(b[["parts"]])) {
    return(identical(offset_terms(a), offset_terms(b)))
  }
  offset <- function(fit) fit[["offset"]] %||% fit[["design"]]$offset %||% 0
  all(offset(a) == offset(b), na.rm = TRUE)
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

#' Check that fits share their rows and their variance
#'
#' @param fits List.
#' @return The largest fit.
#' @noRd
check_comparable <- function(fits) {
  lapply(fits, check_qglm, "...")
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
