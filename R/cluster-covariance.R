# The cluster-robust sandwich and its degrees of freedom, for qglm() and qgee().
#
# A sandwich is a list of a `source` whose chunks come from group_rows(), the
# `engine`, the fit's `core`, the number of `clusters`, the `power` of the
# leverage correction and a `root` T with T' information T = I. The core of a
# GEE fit also holds its `working` association.

leverage_powers <- c(CR0 = 0, CR2 = 0.5, CR3 = 1)

#' Order the rows in use by cluster
#'
#' @param id Atomic vector with a value for each stored row.
#' @param within Numbers that order each cluster's rows, or NULL.
#' @param name String: what messages call `id`.
#' @return The chunk, with the `ends` of its `clusters` among the rows in use.
#' @noRd
group_rows <- function(chunk, id, within = NULL, name = "id") {
  check_row_labels(id, chunk$n, name)
  if (!is.null(chunk$rows)) {
    id <- id[chunk$rows]
    within <- within[chunk$rows]
  }
  if (anyNA(id)) {
    abort("bad_data", "`", name, "` has missing values.")
  }
  id <- if (is.factor(id) || is.numeric(id) && !is.object(id)) {
    unclass(id)
  } else {
    match(id, id)
  }
  attributes(id) <- NULL
  if (!is.null(within) || is.unsorted(id)) {
    sorting <- if (is.null(within)) {
      order(id, method = "radix")
    } else {
      order(id, within, method = "radix")
    }
    if (is.unsorted(sorting)) {
      id <- id[sorting]
      chunk <- with_rows(chunk, used_rows(chunk)[sorting])
    }
  }
  chunk$clusters <- list(ends = core_run_ends(id))
  chunk
}

check_row_labels <- function(x, n, name) {
  if (!is.atomic(x) || length(x) != n) {
    abort(
      "bad_argument", "`", name,
      "` must be a vector with a value for each of the ", n, " rows, not ",
      describe(x), "."
    )
  }
}

check_cluster_count <- function(count) {
  if (count == 0) {
    abort("bad_data", "There are no rows with complete data and some weight.")
  }
  if (count < 2) {
    abort(
      "one_cluster",
      "All rows are in one cluster. A cluster-robust covariance needs at ",
      "least two, and is reliable from about ten."
    )
  }
  count
}

new_sandwich <- function(source, engine, core, type, clusters) {
  live <- !core$basis$aliased
  root <- matrix(0, length(live), sum(live))
  if (any(live)) {
    factor <- chol(core$information[live, live, drop = FALSE])
    root[live, ] <- backsolve(factor, diag(sum(live)))
  }
  list(
    source = source,
    engine = engine,
    core = core,
    clusters = clusters,
    power = leverage_powers[[type]],
    root = root
  )
}

#' The sandwich covariance, in one pass
#'
#' @param contrasts Matrix with a contrast of the coordinates in each column, or
#'   NULL.
#' @return A list of the `covariance` of the coordinates, and Satterthwaite's
#'   `df` for each contrast.
#' @noRd
sandwich_estimate <- function(sandwich, contrasts = NULL) {
  root <- sandwich$root
  if (!is.null(contrasts)) {
    contrasts <- unit_columns(crossprod(root, contrasts))
  }
  sums <- sandwich_sums(sandwich, contrasts, joint = FALSE)
  variability <- drop(sums$variability)
  if (length(sums$overlap) > 0L) {
    # Each entry below the diagonal stands for two.
    times <- rep(2, nrow(sums$overlap))
    times[cumsum(seq_len(ncol(root)))] <- 1
    variability <- variability + 2 * drop(times %*% sums$overlap^2)
  }
  covariance <- root %*% tcrossprod(sums$meat, root)
  list(
    covariance = mark_blind(covariance, root, sums$saturated),
    df = bound_df(2 * drop(sums$expectation)^2 / variability, sandwich)
  )
}

unit_columns <- function(x) {
  if (nrow(x) == 0L) {
    return(x)
  }
  x / rep(pmax(colSums(abs(x)), .Machine$double.xmin), each = nrow(x))
}

# Only rounding, or leaving out the overlap, can pass these bounds.
bound_df <- function(df, sandwich) {
  df[is.na(df) | df < 1] <- 1
  df[df > sandwich$clusters] <- sandwich$clusters
  df
}

# The overlap of clusters changes the df by about rank / clusters. It is left
# out where it would take gigabytes or minutes.
sandwich_sums <- function(sandwich, contrasts, joint) {
  count <- if (is.null(contrasts)) 0 else ncol(contrasts)
  size <- ncol(sandwich$root)^2 * if (joint) count^2 else count / 2
  plan <- list(
    root = sandwich$root,
    power = sandwich$power,
    contrasts = contrasts,
    joint = joint,
    with_overlap = size <= 1e7 && size * sandwich$clusters <= 2e10
  )
  sum_chunks(
    sandwich$source,
    core_sandwich,
    sandwich$engine,
    sandwich$core,
    plan,
    runtime()
  )
}

#' Degrees of freedom of the Wishart law that matches a joint covariance
#'
#' @param contrasts Matrix of independent contrasts of the coordinates.
#' @noRd
joint_df <- function(sandwich, contrasts) {
  q <- ncol(contrasts)
  contrasts <- qr.Q(qr(unit_columns(crossprod(sandwich$root, contrasts))))
  sums <- sandwich_sums(sandwich, contrasts, joint = TRUE)
  # CR2 is unbiased unless a cluster has a direction to itself.
  if (max(abs(sums$expectation - diag(q))) > 1e-9) {
    spectrum <- eigen(sums$expectation, symmetric = TRUE)
    if (spectrum$values[q] < 1e-9) {
      return(NaN)
    }
    scaled <- spectrum$vectors / rep(sqrt(spectrum$values), each = q)
    sums <- sandwich_sums(sandwich, contrasts %*% scaled, joint = TRUE)
  }
  overlap <- sums$overlap
  if (length(overlap) > 0L) {
    dim(overlap) <- rep(dim(contrasts), 2L)
    overlap <- overlap * (overlap + aperm(overlap, c(3L, 2L, 1L, 4L)))
  }
  bound_df(q * (q + 1) / (drop(sums$variability) + sum(overlap)), sandwich)
}
