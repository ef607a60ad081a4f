#include "analysis/parts/tree.h"

#include <libiberty/libiberty.h>
#include <math.h>

#define LEAF_LIMIT 131072

/* The commands of one kernel, or of one sort of transfer, whose innermost range has one path. */
typedef struct leaf {
    gprof_row row;
    const gprof_node *node;
    const gprof_work *work; /* NULL in a branch's `others` */
    bool is_kernel;
    uint64_t count[GPROF_PERIODS];
    gprof_spent time[GPROF_PERIODS];
    struct leaf *next;
} leaf;

/* What the commands of one kind did. */
typedef struct load {
    uint64_t count;
    double ns;
    bool is_timed;
    bool is_estimated;
} load;

typedef struct figures {
    uint64_t count;
    uint64_t total_ns;
    uint64_t self_ns;
    load own_kernels;
    load kernels; /* with the children's, as are the copies */
    load copies;
} figures;

typedef struct branch {
    const gprof_node *node; /* NULL for the root, which holds what lies outside every range */
    figures periods[GPROF_PERIODS];
    leaf *leaves;
    leaf *others[2]; /* its transfers and its kernels, once the table of leaves is full */
    struct branch *first_child; /* once it is finished */
    struct branch *next;
} branch;

struct gprof_tree {
    branch *branches; /* by the id of their path */
    size_t capacity;
    gprof_table leaves;
};

gprof_tree *gprof_tree_create(void)
{
    gprof_tree *self = xcalloc(1, sizeof *self);
    self->leaves = GPROF_TABLE(leaf, LEAF_LIMIT);
    self->branches = xcalloc(1, sizeof *self->branches);
    self->capacity = 1;
    return self;
}

/* A parent's id is lower, so there is room for it too. */
static __attribute__((noinline)) void add_branch(gprof_tree *self, const gprof_node *node)
{
    if (node->path.id >= self->capacity) {
        const size_t capacity = 2 * (size_t)node->path.id;
        self->branches = xrealloc(self->branches, capacity * sizeof(branch));
        memset(self->branches + self->capacity, 0, (capacity - self->capacity) * sizeof(branch));
        self->capacity = capacity;
    }
    for (; node; node = (const gprof_node *)node->path.parent) {
        self->branches[node->path.id].node = node;
    }
}

GPROF_INLINE branch *branch_of(gprof_tree *self, const gprof_node *node)
{
    const size_t id = node ? node->path.id : 0;
    if (GPROF_UNLIKELY(id >= self->capacity || !self->branches[id].node) && node) {
        add_branch(self, node);
    }
    return &self->branches[id];
}

void gprof_tree_add(gprof_tree *self, const gprof_node *node, const gprof_split *whole,
                    const gprof_split *own, bool is_steady, uint64_t count)
{
    figures *periods = branch_of(self, node)->periods;
    periods[is_steady].count += count;
    periods[false].total_ns += whole->ns[false];
    periods[false].self_ns += own->ns[false];
    periods[true].total_ns += whole->ns[true];
    periods[true].self_ns += own->ns[true];
}

/* `row` is a new row of the table, or else NULL or its shared one. */
static GPROF_COLD leaf *add_leaf(gprof_tree *self, leaf *row, const gprof_node *node,
                                 const gprof_work *work, bool is_kernel)
{
    branch *owner = branch_of(self, node);
    if (row && &row->row != self->leaves.other) {
        row->work = work;
    } else if (owner->others[is_kernel]) {
        return owner->others[is_kernel];
    } else {
        row = owner->others[is_kernel] = xcalloc(1, sizeof *row);
    }
    row->node = node;
    row->is_kernel = is_kernel;
    row->next = owner->leaves;
    return owner->leaves = row;
}

GPROF_INLINE leaf *leaf_of(gprof_tree *self, const gprof_node *node, const gprof_work *work,
                           bool is_kernel)
{
    leaf *row = gprof_table_by_key(&self->leaves, (uintptr_t)node, (uintptr_t)work, 0);
    return GPROF_LIKELY(row->work) ? row : add_leaf(self, row, node, work, is_kernel);
}

void gprof_tree_take_command(gprof_tree *self, const gprof_op_message *message)
{
    leaf *row =
        leaf_of(self, message->node, message->command.work, message->kind == GPROF_RECORD_KERNEL);
    row->count[message->is_steady]++;
    gprof_spent_count(&row->time[message->is_steady], &message->command.timing);
}

static void merge_leaf(gprof_tree *self, const leaf *later)
{
    const gprof_node *node = later->node ? later->node->in_total : NULL;
    leaf *row = later->work
                    ? leaf_of(self, node, gprof_work_in_total(later->work), later->is_kernel)
                    : add_leaf(self, NULL, node, NULL, later->is_kernel);
    for (size_t period = 0; period < GPROF_PERIODS; period++) {
        row->count[period] += later->count[period];
        gprof_spent_add(&row->time[period], &later->time[period]);
    }
}

void gprof_tree_merge(gprof_tree *self, const gprof_tree *later)
{
    GPROF_TABLE_EACH (leaf, row, &later->leaves) {
        if (row->work) {
            merge_leaf(self, row);
        }
    }
    for (const branch *at = later->branches; at < later->branches + later->capacity; at++) {
        for (size_t i = 0; i < GPROF_COUNT(at->others); i++) {
            if (at->others[i]) {
                merge_leaf(self, at->others[i]);
            }
        }
        for (size_t period = 0; at->node && period < GPROF_PERIODS; period++) {
            figures *sums = &branch_of(self, at->node->in_total)->periods[period];
            sums->count += at->periods[period].count;
            sums->total_ns += at->periods[period].total_ns;
            sums->self_ns += at->periods[period].self_ns;
        }
    }
}

static void add_load(load *sum, load more)
{
    sum->count += more.count;
    sum->ns += more.ns;
    sum->is_timed |= more.is_timed;
    sum->is_estimated |= more.is_estimated;
}

static load load_of(const leaf *row, size_t period)
{
    const gprof_spent *time = &row->time[period];
    const gprof_tally *wider = row->work ? &row->work->commands : NULL;
    const double ns = gprof_spent_ns(time, wider);
    return (load){
        .count = row->count[period],
        .ns = isfinite(ns) ? ns : 0,
        .is_timed = time->timed > 0 || (time->sampled_out > 0 && wider && wider->timed > 0),
        .is_estimated = time->sampled_out > 0,
    };
}

static void sum_leaves(branch *at)
{
    for (const leaf *row = at->leaves; row; row = row->next) {
        for (size_t period = 0; period < GPROF_PERIODS; period++) {
            figures *sums = &at->periods[period];
            add_load(row->is_kernel ? &sums->kernels : &sums->copies, load_of(row, period));
            if (row->is_kernel) {
                add_load(&sums->own_kernels, load_of(row, period));
            }
        }
    }
}

/* Call it for a branch's children before the branch. */
static void pass_up(branch *child, branch *parent)
{
    for (size_t period = 0; period < GPROF_PERIODS; period++) {
        figures *sums = &child->periods[period];
        /* "(other)" can be the path of ranges within one another, whose own times still add. */
        if (child->node->path.flags & GPROF_FLAG_CUT) {
            sums->total_ns = sums->self_ns;
            for (const branch *inner = child->first_child; inner; inner = inner->next) {
                sums->total_ns += inner->periods[period].total_ns;
            }
        }
        add_load(&parent->periods[period].kernels, sums->kernels);
        add_load(&parent->periods[period].copies, sums->copies);
        if (!child->node->is_in_itself) {
            gprof_op_sums *op = &child->node->op->sums[period];
            op->inside.commands += sums->kernels.count + sums->copies.count;
            op->inside.launches += sums->kernels.count;
            op->inside.device_ns += sums->kernels.ns;
            op->inside.is_timed |= sums->kernels.is_timed;
            op->inside.is_estimated |= sums->kernels.is_estimated;
        }
    }
    child->next = parent->first_child;
    parent->first_child = child;
}

static figures whole_of(const branch *at)
{
    figures sum = at->periods[false];
    const figures *more = &at->periods[true];
    sum.count += more->count;
    sum.total_ns += more->total_ns;
    sum.self_ns += more->self_ns;
    add_load(&sum.own_kernels, more->own_kernels);
    add_load(&sum.kernels, more->kernels);
    add_load(&sum.copies, more->copies);
    return sum;
}

/* Commands of which none was timed have no time, which is not the same as 0. */
static double time_of(load commands)
{
    return commands.is_timed || commands.count == 0 ? commands.ns : NAN;
}

static void write_figures(const figures *sums, const figures *all, cJSON *out)
{
    gprof_json_add_count(out, "count", sums->count);
    gprof_json_add_count(out, "total_ns", sums->total_ns);
    gprof_json_add_count(out, "self_ns", sums->self_ns);
    gprof_json_add_count(out, "launches", sums->kernels.count);
    gprof_json_add_whole(out, "device_ns", time_of(sums->kernels));
    gprof_json_add_count(out, "self_launches", sums->own_kernels.count);
    gprof_json_add_whole(out, "self_device_ns", time_of(sums->own_kernels));
    gprof_json_add_real(out, "device_share", time_of(sums->kernels) / all->kernels.ns);
    gprof_json_add_count(out, "copies", sums->copies.count);
    gprof_json_add_whole(out, "copy_ns", time_of(sums->copies));
    gprof_json_add_bool(out, "estimated", sums->kernels.is_estimated || sums->copies.is_estimated);
}

static void write_leaves(const branch *at, cJSON *out)
{
    cJSON *list = gprof_json_add_list(out, "commands");
    for (const leaf *row = at->leaves; row; row = row->next) {
        const load steady = load_of(row, true);
        load whole = load_of(row, false);
        add_load(&whole, steady);
        cJSON *item = gprof_json_add_object(list, NULL);
        gprof_json_add_text(item, "label", row->work ? row->work->label : "(other)");
        gprof_json_add_text(item, "kind", row->is_kernel ? "kernel" : "copy");
        gprof_json_add_count(item, "count", whole.count);
        gprof_json_add_whole(item, "total_ns", time_of(whole));
        gprof_json_add_whole(item, "steady_ns", time_of(steady));
    }
    gprof_json_sort(list, "total_ns", SIZE_MAX);
}

static void write_branch(const branch *at, const branch *root, cJSON *out)
{
    const figures whole = whole_of(at);
    const figures all = whole_of(root);
    write_figures(&whole, &all, out);
    write_figures(&at->periods[true], &root->periods[true], gprof_json_add_object(out, "steady"));
    write_leaves(at, out);
}

/* NOLINTNEXTLINE(misc-no-recursion): the decoder bounds a path's depth */
static void write_children(const branch *parent, const branch *root, cJSON *list)
{
    for (const branch *at = parent->first_child; at; at = at->next) {
        cJSON *out = gprof_json_add_object(list, NULL);
        gprof_json_add_path(out, "path", &at->node->path);
        gprof_json_add_text(out, "name", at->node->path.name);
        gprof_json_add_text(out, "detail", at->node->path.detail);
        write_branch(at, root, out);
        write_children(at, root, list);
    }
}

/* The root has the others' sums, from which they take their shares. */
static void write_outside(const branch *root, cJSON *document)
{
    branch outside = {.leaves = root->leaves};
    sum_leaves(&outside);
    write_branch(&outside, root, gprof_json_add_object(document, "outside_tree"));
}

void gprof_tree_free(gprof_tree *self)
{
    for (size_t id = 0; id < self->capacity; id++) {
        free(self->branches[id].others[false]);
        free(self->branches[id].others[true]);
    }
    gprof_table_clear(&self->leaves);
    free(self->branches);
    free(self);
}

void gprof_tree_finish(gprof_tree *self, gprof_analysis *analysis)
{
    branch *root = self->branches;
    bool has_other = false;
    for (size_t id = self->capacity - 1; id > 0; id--) {
        branch *at = &self->branches[id];
        if (at->node) {
            const gprof_path *parent = at->node->path.parent;
            sum_leaves(at);
            pass_up(at, parent ? &self->branches[parent->id] : root);
            has_other |= at->node->path.flags & GPROF_FLAG_CUT;
        }
    }
    sum_leaves(root);
    write_children(root, root, gprof_json_add_list(analysis->document, "tree"));
    write_outside(root, analysis->document);
    if (has_other) {
        gprof_doubt(analysis, "too_many_paths",
                    "there are more paths of ranges than the tree keeps apart, so the later ones "
                    "are summed as (other); put what varies in a range's detail, not in its name");
    }
}
