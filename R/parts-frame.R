# The model frame of one part, and what the other parts have to agree with.

#' A model as it travels to where its parts are
#'
#' @param model The value of `read_call()`.
#' @noRd
frame_recipe <- function(model) {
  formula <- model$formula
  extras <- as.list(model$call)[intersect(
    c("subset", model$variables),
    names(model$call)
  )]
  if (!is.null(model$data$cluster)) {
    environment(formula) <- portable_scope(
      c(formula, extras),
      environment(formula)
    )
  }
  list(
    formula = formula,
    extras = extras,
    variables = model$variables,
    na_action = model$na_action
  )
}

prepare_frame <- function(part, spool, recipe) {
  part <- plain_part(part)
  if (nrow(part) == 0L) {
    return(list())
  }
  terms <- terms(recipe$formula, data = part)
  recipe$extras <- extras_in_force(recipe$extras, part, environment(terms))
  expressions <- c(as.list(attr(terms, "variables"))[-1L], recipe$extras)
  columns <- intersect(unlist(lapply(expressions, all.vars)), names(part))
  check_has_columns(expressions, names(part))
  report <- list(kinds = vapply(part[columns], column_kind, ""))
  frame <- tryCatch(
    part_frame(part, terms, recipe),
    quasifit_bad_data = function(e) {
      blank <- columns[is.na(report$kinds)]
      if (!balks_at_blank(expressions, blank, part, recipe)) {
        stop(with_level_advice(e, expressions, part, environment(terms)))
      }
    }
  )
  if (is.null(frame)) {
    return(list(report = c(report, omitted = nrow(part))))
  }
  lapply(Filter(is.call, expressions), check_row_wise, part, environment(terms))
  report$omitted <- length(attr(frame, "na.action"))
  report$terms <- attr(frame, "terms")
  report$examples <- level_examples(frame, part)
  list(keep = if (nrow(frame) > 0L) spool_frame(frame, spool), report = report)
}

plain_part <- function(part) {
  if (!is.null(part) && !is.data.frame(part)) {
    abort(
      "bad_part", "`read` must return a data frame, not ", describe(part), "."
    )
  }
  list2DF(as.list(part), NROW(part))
}

# Without those that ask for nothing, as `weights = NULL` does.
extras_in_force <- function(extras, part, scope) {
  values <- lapply(extras, function(expression) {
    or_null(list(suppressWarnings(eval(expression, part, scope))))
  })
  if (is.numeric(values$subset[[1L]])) {
    abort(
      "data_dependent_term", "`subset = ", deparse1(extras$subset),
      "` gives row numbers. For data in parts it must be a condition."
    )
  }
  every_row <- names(extras) == "subset" &
    identical(values$subset, list(TRUE)) &
    !any(all.vars(extras$subset) %in% names(part))
  extras[!vapply(values, identical, NA, list(NULL)) & !every_row]
}

# With each row's number in the part as "(row)".
part_frame <- function(part, terms, recipe) {
  model <- list(
    call = as.call(c(
      quote(fit),
      recipe$extras,
      row = list(seq_len(nrow(part)))
    )),
    variables = c(recipe$variables, "row"),
    formula = terms,
    data = part,
    na_action = only_dropping(recipe$na_action)
  )
  build_frame(model, drop_levels = FALSE)
}

# An action that fills in values would take them from one part alone.
only_dropping <- function(action) {
  if (is.null(action) || drops_incomplete(action)) {
    return(action)
  }
  function(frame) {
    kept <- apply_action(frame, as_action(action))
    rows <- match(kept[["(row)"]], frame[["(row)"]])
    same <- function(before, after) {
      identical(bare_rows(before, rows), bare_rows(after, seq_along(rows)))
    }
    if (!all(mapply(same, frame, kept))) {
      abort(
        "data_dependent_term", "`na.action` changes values, but for data in ",
        "parts it may only drop rows. Fill in the values in `read`."
      )
    }
    kept
  }
}

# A function such as cut() may reject a column with no values. That is harmless
# if rows with missing values are to be dropped.
balks_at_blank <- function(expressions, blank, part, recipe) {
  fails <- function(expression) {
    evaluate <- function(data) {
      list(eval(expression, data, environment(recipe$formula)))
    }
    any(all.vars(expression) %in% blank) && !is.list(probe(evaluate, part))
  }
  drops_incomplete(recipe$na_action) && any(vapply(expressions, fails, NA))
}

# A term that works on the whole data may fail in a part that lacks a level.
with_level_advice <- function(error, expressions, part, scope) {
  makers <- c("factor", "ordered", "relevel", "C")
  failing <- Find(
    function(expression) {
      is.call(expression) &&
        deparse1(expression[[1L]]) %in% makers &&
        is.null(or_null(suppressWarnings(eval(expression, part, scope))))
    },
    expressions
  )
  if (!is.null(failing)) {
    error$message <- paste0(
      error$message, ". If `", deparse1(failing), "` needs a level that this ",
      "part lacks, state them all, as in factor(x, levels)."
    )
  }
  error
}

check_has_columns <- function(expressions, columns) {
  for (expression in expressions) {
    if (!any(all.vars(expression) %in% columns)) {
      abort(
        "bad_part", "There is no column for `", deparse1(expression),
        "` among ", enumerate(columns, quote = "`"), "."
      )
    }
  }
}

# NA for a column with no values, which a file reader may give any type.
column_kind <- function(x) {
  if (anyNA(x) && all(is.na(x))) {
    return(NA_character_)
  }
  if (is.character(x) || is.factor(x)) {
    return("text")
  }
  if (inherits(x, "difftime")) {
    return(paste("a time in", units(x)))
  }
  if (is.numeric(x)) "numeric" else utils::tail(class(x), 1L)
}

# Numeric predictors that the core reads as they are go to files of their own,
# which it maps into memory. An empty vector that names the file stands in.
spool_frame <- function(frame, spool) {
  terms <- attr(frame, "terms")
  pattern <- attr(terms, "factors")
  kept <- attributes(frame)
  kept$row.names <- .subset2(frame, "(row)")
  kept[c("terms", "na.action")] <- NULL
  columns <- lapply(frame, identity)
  if (!is.null(spool) && length(pattern) > 0L) {
    alone <- rowSums(pattern) > 0 &
      rowSums(pattern[, attr(terms, "order") > 1L, drop = FALSE]) == 0
    for (k in setdiff(which(alone), attr(terms, "response"))) {
      if (is.double(columns[[k]]) && is.null(attributes(columns[[k]]))) {
        columns[[k]] <- core_spool(columns[[k]], paste0(spool, k))
      }
    }
  }
  `attributes<-`(columns, kept)
}
