#' Read the `groups` of [hmp_test()]
#'
#' @param groups Vector of labels, or a list of sets.
#' @param values Double vector of the p-values.
#' @return A membership: a list of `tests` and `sets` (integer vectors that pair
#'   a test with a set; `tests = NULL` means 1, 2, 3, ...), `count` and
#'   `labels`.
#' @noRd
read_groups <- function(groups, values) {
  if (is.data.frame(groups)) {
    abort(
      "bad_argument",
      "`groups` must be a vector or a list of sets, not a data ",
      "frame. Pass one column, or the `interaction()` of several."
    )
  }
  if (!is.list(groups)) {
    return(number_labels(check_per_test(groups, "groups", values)))
  }
  labels <- if (is.null(names(groups))) seq_along(groups) else names(groups)
  members <- lapply(unname(groups), function(set) {
    if (is.logical(set) && length(set) == length(values)) {
      set <- which(set)
    }
    if (is.factor(set)) as.character(set) else set
  })
  sets <- rep.int(seq_along(members), lengths(members))
  tests <- locate_members(members, values)
  if (anyNA(tests)) {
    first <- sets[is.na(tests)][1L]
    abort(
      "bad_argument",
      "Set `",
      labels[first],
      "` of `groups` has members that ",
      "do not pick out one p-value: ",
      enumerate(members[[first]][is.na(tests[sets == first])]),
      ". A set holds ",
      "indices into `p`, unique names of `p`, or one logical for each test."
    )
  }
  # A test that is listed twice in a set is still one test.
  once <- !duplicated((sets - 1) * length(values) + tests)
  list(
    tests = tests[once],
    sets = sets[once],
    count = length(members),
    labels = labels
  )
}

#' The index of every member of every set, or NA if it has none
#'
#' @param members List of vectors.
#' @param values Double vector of the p-values.
#' @noRd
locate_members <- function(members, values) {
  tests <- rep(NA_integer_, sum(lengths(members)))
  by_name <- vapply(members, is.character, NA)
  if (any(by_name)) {
    known <- names(values)
    wanted <- unlist(members[by_name], use.names = FALSE)
    tests[rep.int(by_name, lengths(members))] <- match(
      wanted,
      known,
      incomparables = c(NA, known[duplicated(known)])
    )
  }
  by_index <- vapply(members, is.numeric, NA)
  index <- as.double(unlist(members[by_index], use.names = FALSE))
  index[index < 1 | index > length(values) | index != trunc(index)] <- NA
  tests[rep.int(by_index, lengths(members))] <- as.integer(index)
  tests
}

#' Number the distinct labels of a vector, in sorted order
#'
#' @param x Atomic vector or factor.
#' @return A membership, as from `read_groups()`.
#' @noRd
number_labels <- function(x) {
  if (is.factor(x)) {
    labels <- structure(
      seq_along(levels(x)),
      levels = levels(x),
      class = class(x)
    )
    return(list(sets = as.integer(x), count = length(labels), labels = labels))
  }
  seen <- core_first_seen(x)
  labels <- unname(x[seen$firsts])
  key <- unclass(labels)
  if (is.character(key)) {
    key <- enc2utf8(key)
  }
  sorted <- order(key, na.last = NA, method = "radix")
  key <- key[sorted]
  # Labels that are equal but stored differently now lie side by side.
  fresh <- c(TRUE, key[-1L] != key[-length(key)])[seq_along(key)]
  ranks <- replace(rep(NA_integer_, length(labels)), sorted, cumsum(fresh))
  list(
    sets = ranks[seen$codes],
    count = sum(fresh),
    labels = labels[sorted[fresh]]
  )
}

#' A list of each set's tests
#'
#' @param membership List from `read_groups()`.
#' @noRd
members_by_set <- function(membership) {
  tests <- membership$tests
  if (is.null(tests)) {
    tests <- seq_along(membership$sets)
  }
  levels <- as.character(seq_len(membership$count))
  unname(split(
    tests,
    structure(membership$sets, levels = levels, class = "factor")
  ))
}
