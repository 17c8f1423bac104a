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

# The functions and constants that some expressions use, without the rest of the
# frame in which they were written. Those of the workspace bring their own.
portable_scope <- function(expressions, env) {
  scope <- new.env(parent = globalenv())
  carry <- function(names, env) {
    for (name in setdiff(names, names(scope))) {
      value <- get0(name, env)
      if (is.function(value) && identical(environment(value), globalenv())) {
        environment(value) <- scope
        scope[[name]] <- value
        carry(all.names(body(value)), globalenv())
      } else if (
        is_portable(value) && !identical(value, get0(name, baseenv()))
      ) {
        scope[[name]] <- value
      }
    }
  }
  carry(unlist(lapply(expressions, all.names)), env)
  scope
}

# A larger object that shares a column's name would travel for nothing.
is_portable <- function(x) {
  is.function(x) || (!is.environment(x) && utils::object.size(x) <= 1e6)
}

prepare_frame <- function(part, spool, recipe) {
  part <- plain_part(part)
  if (nrow(part) == 0L) {
    return(list())
  }
  terms <- terms(recipe$formula, data = part)
  expressions <- c(as.list(attr(terms, "variables"))[-1L], recipe$extras)
  columns <- intersect(unlist(lapply(expressions, all.vars)), names(part))
  check_has_columns(expressions, names(part))
  report <- list(kinds = vapply(part[columns], column_kind, ""))
  frame <- tryCatch(
    part_frame(part, terms, recipe),
    quasifit_bad_data = function(e) {
      blank <- columns[is.na(report$kinds)]
      if (!balks_at_blank(expressions, blank, part, recipe)) stop(e)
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
    na_action = recipe$na_action
  )
  build_frame(model, drop_levels = FALSE)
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

# For each factor, the values that it `takes`, and a row of its columns for
# each. Bound together, these rows give the levels that the whole data would.
level_examples <- function(frame, part) {
  terms <- attr(frame, "terms")
  expressions <- as.list(attr(terms, "variables"))[-1L]
  used <- seq_along(expressions) == attr(terms, "response")
  if (length(attr(terms, "factors")) > 0L) {
    used <- used | rowSums(attr(terms, "factors")) > 0
  }
  text <- vapply(frame, function(x) is.factor(x) || is.character(x), NA)
  lapply(which(text[seq_along(used)] & used), function(k) {
    x <- frame[[k]]
    first <- which(!duplicated(if (is.factor(x)) as.integer(x) else x))
    check_level_count(length(first), names(frame)[k])
    columns <- intersect(all.vars(expressions[[k]]), names(part))
    # Even a part with no row in use has a say in the order of the levels.
    rows <- if (length(first) > 0L) frame[["(row)"]][first] else 1L
    list(
      expression = expressions[[k]],
      contrasts = attr(x, "contrasts"),
      levels = levels(x),
      takes = as.character(x[first]),
      data = part[rows, columns, drop = FALSE]
    )
  })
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
