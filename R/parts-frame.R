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
  # Functions and constants travel with the formula, not the frame it was made
  # in.
  scope <- new.env(parent = globalenv())
  for (name in unique(unlist(lapply(c(formula, extras), all.names)))) {
    value <- get0(name, environment(formula))
    small <- is.function(value) || (is.atomic(value) && length(value) <= 1e4)
    if (small && !identical(value, get0(name, baseenv()))) {
      scope[[name]] <- value
    }
  }
  environment(formula) <- scope
  list(
    formula = formula,
    extras = extras,
    variables = model$variables,
    na_action = model$na_action
  )
}

prepare_frame <- function(part, spool, recipe) {
  if (NROW(part) == 0L) {
    return(list())
  }
  if (!is.data.frame(part)) {
    abort(
      "bad_part",
      "`read` must return a data frame, not ",
      describe(part),
      "."
    )
  }
  part <- list2DF(as.list(part), nrow(part))
  terms <- terms(recipe$formula, data = part)
  expressions <- c(as.list(attr(terms, "variables"))[-1L], recipe$extras)
  columns <- intersect(unlist(lapply(expressions, all.vars)), names(part))
  check_has_columns(expressions, columns)
  kinds <- vapply(part[columns], column_kind, "")
  model <- list(
    call = as.call(c(
      quote(fit),
      recipe$extras,
      list(row = seq_len(nrow(part)))
    )),
    variables = c(recipe$variables, "row"),
    formula = terms,
    data = part,
    na_action = recipe$na_action
  )
  frame <- tryCatch(
    build_frame(model, drop_levels = FALSE),
    # A function may balk at a column with no values, whose rows all drop out.
    quasifit_bad_data = function(e) if (!anyNA(kinds)) stop(e)
  )
  report <- list(
    kinds = kinds,
    rows = NROW(frame),
    omitted = nrow(part) - NROW(frame)
  )
  if (report$rows == 0L) {
    return(list(report = report))
  }
  rows <- frame[["(row)"]]
  lapply(
    Filter(is.call, expressions),
    check_row_wise,
    part,
    rows,
    environment(terms)
  )
  report$omitted <- length(attr(frame, "na.action"))
  report$terms <- attr(frame, "terms")
  report$examples <- level_examples(frame, expressions, part, rows)
  list(keep = spool_frame(frame, spool), report = report)
}

check_has_columns <- function(expressions, columns) {
  for (expression in expressions) {
    if (!any(all.vars(expression) %in% columns)) {
      abort("bad_part", "There is no column for `", deparse1(expression), "`.")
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
  if (is.numeric(x)) "numeric" else utils::tail(class(x), 1L)
}

# Refuses a term that gives some rows other values in other company: on their
# own, or beside rows that differ from them.
check_row_wise <- function(expression, part, rows, scope) {
  columns <- .subset(part, intersect(all.vars(expression), names(part)))
  whole <- suppressWarnings(eval(expression, columns, scope))
  chosen <- rows[unique(round(seq(1, length(rows), length.out = 24L)))]
  sample <- lapply(columns, take_rows, chosen)
  companies <- list(
    sample,
    lapply(sample, add_strangers, 1),
    lapply(sample, add_strangers, -1)
  )
  same <- vapply(
    companies,
    function(company) {
      value <- probe(function(data) eval(expression, data, scope), company)
      NROW(value) < length(chosen) ||
        isTRUE(all.equal(
          as.vector(unclass_rows(value, seq_along(chosen))),
          as.vector(unclass_rows(whole, chosen)),
          tolerance = 1e-12
        ))
    },
    NA
  )
  if (!all(same)) {
    abort(
      "data_dependent_term",
      "`",
      deparse1(expression),
      "` depends on all rows at once, so it ",
      "cannot be computed part by part. Give it fixed constants, or ",
      "compute it in `read`."
    )
  }
}


unclass_rows <- function(x, rows) {
  x <- take_rows(x, rows)
  if (is.factor(x)) as.character(x) else unclass(x)
}

add_strangers <- function(x, side) {
  if (is.matrix(x)) {
    return(rbind(x, x + side))
  }
  if (is.factor(x) || is.character(x)) {
    values <- c(as.character(x), rep(if (side > 0) " " else "~", length(x)))
    return(
      if (is.factor(x)) {
        factor(values, union(" ", c(levels(x), "~")), ordered = is.ordered(x))
      } else {
        values
      }
    )
  }
  c(x, if (is.logical(x)) !x else x + side * (1 + abs(as.double(x))))
}

# For each factor, a row of its columns for each level. Bound together, these
# give the levels that the whole data would.
level_examples <- function(frame, expressions, part, rows) {
  count <- length(attr(attr(frame, "terms"), "variables")) - 1L
  factors <- which(vapply(
    frame,
    function(x) is.factor(x) || is.character(x),
    NA
  )[seq_len(count)])
  lapply(factors, function(k) {
    columns <- intersect(all.vars(expressions[[k]]), names(part))
    list(
      expression = expressions[[k]],
      contrasts = attr(frame[[k]], "contrasts"),
      levels = levels(frame[[k]]),
      data = part[rows[!duplicated(frame[[k]])], columns, drop = FALSE]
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
