# Data in parts as a source: a chunk of no rows that shows the columns, with the
# `keeper` of the real chunks and the `steps` that modify each before use.

is_in_parts <- function(source) !is.null(source[["keeper"]])

#' Call `action(source)` on the parts of a fitting function's call
#'
#' @param model The value of `read_call()`. Each chunk has the model's further
#'   `variables` in `extras`, under names such as "(id)".
#' @param engine The value of `family_engine()`.
#' @noRd
with_parts_source <- function(model, engine, action) {
  if (!inherits(model$data, "data_parts")) {
    abort(
      "bad_data", "The fit was made from data in parts, but `",
      deparse1(model$call[["data"]]), "` is now ", describe(model$data), "."
    )
  }
  if (max(engine$link$size, engine$variance$size, 1L) > 1L) {
    abort(
      "unsupported",
      "A family that holds a value for each row needs the data in memory."
    )
  }
  with_keeper(model$data, function(keeper) {
    action(parts_source(keeper, model, engine))
  })
}

parts_source <- function(keeper, model, engine) {
  reports <- load_parts(keeper, prepare_frame, list(frame_recipe(model)))
  check_kinds(reports, keeper$labels)
  if (length(keeper$kept) == 0L) {
    abort_no_rows()
  }
  terms <- reports[[keeper$kept[1L]]]$terms
  layout <- list(
    terms = terms,
    contrasts = check_contrasts(
      model$contrasts,
      names(attr(terms, "dataClasses"))
    ),
    factors = union_levels(reports, terms)
  )
  built <- visit_parts(keeper, build_chunk, list(layout, engine), "update")
  check_same_columns(built, keeper$labels[keeper$kept])
  source <- built[[1L]]
  source$survey <- add_surveys(lapply(built, `[[`, "survey"))
  environment(terms) <- environment(model$formula)
  attr(terms, "dataClasses") <- utils::head(attr(terms, "dataClasses"), -1L)
  omitted <- sum(as.double(unlist(lapply(reports, `[[`, "omitted"))))
  c(
    source,
    list(keeper = keeper, steps = list(), terms = terms, omitted = omitted)
  )
}

check_same_columns <- function(chunks, labels) {
  names <- lapply(chunks, `[[`, "names")
  differs <- !vapply(names, identical, NA, names[[1L]])
  if (any(differs)) {
    abort(
      "bad_part", "The model's columns in ", name_parts(labels[differs]),
      " are not those in part ", labels[1L], "."
    )
  }
}

check_kinds <- function(reports, labels) {
  read <- which(!vapply(reports, is.null, NA))
  kinds <- lapply(reports[read], `[[`, "kinds")
  for (column in unique(unlist(lapply(kinds, names)))) {
    absent <- !vapply(kinds, function(kind) column %in% names(kind), NA)
    if (any(absent)) {
      abort(
        "bad_part", "The column `", column, "` is missing from ",
        name_parts(labels[read[absent]]), "."
      )
    }
    kind <- vapply(kinds, `[[`, "", column)
    known <- which(!is.na(kind))
    other <- known[kind[known] != kind[known[1L]]]
    if (length(other) > 0L) {
      abort(
        "bad_part", "The column `", column, "` is ", kind[known[1L]],
        " in part ", labels[read[known[1L]]], ", but ", kind[other[1L]],
        " in part ", labels[read[other[1L]]], "."
      )
    }
  }
}

build_chunk <- function(frame, layout, engine) {
  kept <- attributes(frame)
  kept$names <- names(attr(layout$terms, "dataClasses"))
  kept$terms <- layout$terms
  columns <- .subset(frame, kept$names)
  for (name in names(layout$factors)) {
    model <- layout$factors[[name]]
    columns[[name]] <- `attributes<-`(
      with_levels(
        respelled(columns[[name]], levels(model)),
        levels(model),
        name
      ),
      attributes(model)
    )
  }
  chunk <- frame_chunk(`attributes<-`(columns, kept), engine, layout$contrasts)
  variable_count <- length(attr(layout$terms, "variables")) - 1L
  extras <- setdiff(
    kept$names[-seq_len(variable_count)],
    c("(weights)", "(offset)", "(row)")
  )
  ids <- intersect(extras, c("(id)", "(cluster)"))
  columns[ids] <- lapply(columns[ids], in_full_digits)
  chunk$extras <- columns[extras]
  list(keep = chunk, report = empty_chunk(chunk))
}

empty_chunk <- function(chunk) {
  chunk$n <- 0L
  chunk$blocks <- lapply(chunk$blocks, function(block) {
    vectors <- intersect(c("values", "codes"), names(block))
    replace(block, vectors, lapply(block[vectors], function(x) x[0L]))
  })
  vectors <- c("y", "weights", "offset", "etastart", "trials", "row_names")
  chunk[vectors] <- lapply(chunk[vectors], function(x) x[0L])
  chunk$extras <- lapply(chunk$extras, function(x) x[0L])
  with_rows(chunk, NULL)
}

add_surveys <- function(surveys) {
  total <- Reduce(add_values, surveys)
  for (name in c(
    "lowest", "above_zero", "below_one", "least_weight", "highest"
  )) {
    values <- vapply(surveys, `[[`, 0, name)
    total[[name]] <- if (name == "highest") max(values) else min(values)
  }
  total
}

visit_chunks <- function(source, f, args, mode) {
  visit_parts(source$keeper, after_steps, list(source$steps, f, args), mode)
}

after_steps <- function(chunk, steps, f, args) {
  for (step in c(steps, list(list(f = f, args = args)))) {
    chunk <- do.call(step$f, c(list(chunk), step$args), quote = TRUE)
  }
  chunk
}

#' A source as core_solve() and core_rank() take it
#'
#' For parts, that is a function that gathers summaries, and a surveyed basis.
#' @noRd
core_source <- function(source, engine) {
  if (!is_in_parts(source)) {
    return(source)
  }
  # Native families need none of their R functions, so these do not travel.
  engine$family <- NULL
  surveyed <- map_chunks(source, survey_chunk)
  list(
    gather = function(request) {
      sum_chunks(source, summarise_chunk, engine, request)
    },
    basis = surveyed[[which.max(vapply(surveyed, `[[`, 0, "rows"))]]$basis
  )
}

survey_chunk <- function(chunk) {
  list(rows = length(used_rows(chunk)), basis = core_survey_basis(chunk))
}

summarise_chunk <- function(chunk, engine, request) {
  core_summarise(chunk, engine, request, runtime())
}
