#' Read the `hierarchy` of [hmp_search()] as a tree
#'
#' @param hierarchy What `as.hclust()` takes; or a vector of labels, or a list
#'   of them.
#' @param tests List from `read_tests()`.
#' @return A list of `sets` (each test's node), `count` (of nodes), `parents`
#'   (each later than its children) and `describe`, a function of the `nodes`
#'   found, their `totals` and `members`, which gives the columns that identify
#'   them.
#' @noRd
tree_of_merges <- function(hierarchy, tests) {
  hierarchy <- rethrow(
    stats::as.hclust(hierarchy),
    "bad_argument",
    "`hierarchy` is not a binary tree"
  )
  size <- length(tests$values)
  merge <- hierarchy$merge
  if (!is.numeric(merge) || !identical(dim(merge), c(size - 1L, 2L))) {
    abort(
      "bad_argument", "`hierarchy` must have one leaf for each of the ", size,
      " p-values, not ", NROW(merge) + 1L, "."
    )
  }
  children <- abs(merge) + size * (merge > 0)
  parents <- size + c(row(merge))[match(seq_along(merge), children)]
  if (!isTRUE(all(parents > seq_along(parents)))) {
    abort("bad_argument", "The `merge` of `hierarchy` does not form a tree.")
  }
  list(
    sets = match_leaves(names(tests$values), hierarchy$labels, size),
    count = 2L * size - 1L,
    parents = parents,
    describe = function(found) {
      list(
        group = name_by_first_member(found, tests),
        height = c(numeric(size), hierarchy$height)[found$nodes]
      )
    }
  )
}

match_leaves <- function(test_names, leaf_names, size) {
  if (
    is.null(test_names) ||
      is.null(leaf_names) ||
      identical(test_names, as.character(leaf_names))
  ) {
    return(seq_len(size))
  }
  leaves <- match(test_names, leaf_names)
  wrong <- is.na(leaves) | duplicated(leaves) | leaves > size
  if (any(wrong)) {
    abort(
      "bad_argument", "These names of `p` have no leaf of their own in ",
      "`hierarchy`: ", enumerate(test_names[wrong]), ". To match tests and ",
      "leaves by their order, use `unname(p)`."
    )
  }
  leaves
}

tree_of_labels <- function(hierarchy, tests) {
  if (is.matrix(hierarchy)) {
    hierarchy <- as.data.frame(hierarchy)
  }
  levels <- if (is.list(hierarchy)) as.list(hierarchy) else list(hierarchy)
  levels <- lapply(levels, check_per_test, "hierarchy", tests$values)
  # Nodes are numbered from the root down here, and reversed at the end.
  node <- rep(1L, length(tests$values))
  parents <- depths <- 0L
  for (depth in seq_along(levels)) {
    labels <- number_labels(levels[[depth]])
    paths <- number_labels((node - 1) * labels$count + labels$sets - 1)
    labelled <- !is.na(paths$sets)
    node[labelled] <- length(parents) + paths$sets[labelled]
    parents <- c(parents, as.integer(paths$labels %/% labels$count) + 1L)
    depths <- c(depths, rep(depth, paths$count))
  }
  count <- length(parents)
  list(
    sets = count + 1L - node,
    count = count,
    parents = count + 1L - rev(parents),
    describe = function(found) {
      describe_paths(levels, rev(depths)[found$nodes], first_members(found))
    }
  )
}

#' Name nodes by their labels from the top down: "pathway/gene"
#'
#' @param levels List of vectors of labels.
#' @param depths Integer vector: each node's level, or 0 for the root.
#' @param examples Integer vector: one test from each node.
#' @noRd
describe_paths <- function(levels, depths, examples) {
  path <- character(length(depths))
  for (depth in seq_along(levels)) {
    label <- levels[[depth]][examples]
    shown <- depths >= depth & !is.na(label)
    path[shown] <- paste0(path[shown], "/", label[shown])
  }
  level_names <- fill_labels(names(levels), seq_along(levels))
  list(
    group = replace(substring(path, 2L), depths == 0L, "(all)"),
    level = c("(all)", level_names)[depths + 1L]
  )
}
