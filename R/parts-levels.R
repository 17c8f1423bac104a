# The levels that factors would have if the parts were bound together.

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
    first <- first_of_each(x)
    check_level_count(length(first), names(frame)[k])
    columns <- intersect(all.vars(expressions[[k]]), names(part))
    # Rows that are not in use have a say in the levels and in their order.
    rows <- if (is.call(expressions[[k]]) && nrow(frame) < nrow(part)) {
      first_of_each(suppressWarnings(
        eval(expressions[[k]], part, environment(terms))
      ))
    } else if (length(first) > 0L) {
      frame[["(row)"]][first]
    } else {
      1L
    }
    list(
      expression = expressions[[k]],
      contrasts = attr(x, "contrasts"),
      levels = levels(x),
      takes = as.character(x[first]),
      data = part[rows, columns, drop = FALSE]
    )
  })
}

first_of_each <- function(x) {
  which(!duplicated(if (is.factor(x)) as.integer(x) else x))
}

# Each factor with no rows, but the levels and contrasts of the whole data.
union_levels <- function(reports, terms) {
  examples <- unlist(lapply(reports, `[[`, "examples"), recursive = FALSE)
  classes <- attr(terms, "dataClasses")
  factors <- names(classes)[classes %in% c("factor", "ordered", "character")]
  found <- split(examples, factor(names(examples), factors), drop = TRUE)
  Map(union_factor, found, names(found), list(terms))
}

union_factor <- function(examples, name, terms) {
  first <- examples[[1L]]
  takes <- unique(unlist(lapply(examples, `[[`, "takes")))
  check_level_count(length(takes), name)
  x <- bound_examples(examples, name, environment(terms))
  response <- names(attr(terms, "dataClasses"))[attr(terms, "response")]
  is_response <- identical(name, response)
  if (is_response && is.character(x)) {
    # Refused as in memory, since the alphabet would decide what a success is.
    row_vector(x, "y", length(x))
  }
  x <- as.factor(x)
  x <- x[as.character(x) %in% respelled(takes, levels(x))]
  if (identical(levels(x), first$levels)) {
    attr(x, "contrasts") <- first$contrasts
  }
  x <- without_unused_levels(x, name, is_response)[0L]
  if (is.ordered(x)) {
    lapply(examples, function(part) check_same_order(part$levels, x, name))
  }
  x
}

bound_examples <- function(examples, name, scope) {
  expression <- examples[[1L]]$expression
  rows <- unname(lapply(examples, `[[`, "data"))
  context <- paste0(
    "The levels of `", name, "` cannot be combined over the parts"
  )
  rows <- rethrow(
    do.call(rbind, c(rows, make.row.names = FALSE)),
    "bad_data",
    context
  )
  x <- rethrow(eval(expression, rows, scope), "bad_data", context)
  if (is.call(expression) && is.factor(x)) {
    distinct <- lapply(rows, take_rows, first_of_each(x))
    check_level_order(expression, distinct, scope)
  }
  x
}

# rbind() puts a level that the first part lacks last, whatever its rank.
check_same_order <- function(own, x, name) {
  if (is.unsorted(match(own, levels(x)), na.rm = TRUE)) {
    abort(
      "bad_part", "Bound together, the parts would order `", name, "` as ",
      enumerate(levels(x)), ", but one of them has ", enumerate(own),
      ". Give every part all the levels, in order."
    )
  }
}

# A code that is "100000" as an integer is "1e+05" once bound to doubles.
respelled <- function(x, levels) {
  labels <- if (is.factor(x)) levels(x) else x
  if (!any(grepl("e+", levels, fixed = TRUE)) || !is.character(labels)) {
    return(x)
  }
  other <- !labels %in% levels & grepl("^-?[0-9]+$", labels)
  labels[other] <- as.character(as.double(labels[other]))
  if (is.factor(x)) labels[x] else labels
}

# One spelling for a cluster's code, so that it is known again in another part.
in_full_digits <- function(id) {
  if (is.factor(id)) {
    return(`levels<-`(id, in_full_digits(levels(id))))
  }
  if (is.character(id)) {
    short <- grep("^[1-9](\\.[0-9]+)?e\\+0[5-9]$", id, perl = TRUE)
    full <- sprintf("%.0f", as.double(id[short]))
    if (length(full) > 0L && !any(full %in% id)) {
      id[short] <- full
    }
  }
  id
}
