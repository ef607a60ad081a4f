/* Graphs. A node's id is its graph's, shifted, plus its place. An executable graph is a clone,
 * whose nodes' ids are those that the records bear. */
#include "cuda/standin/standin.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The driver owns the graphs that a program leaves, so they stay in the leak checker's sight. */
static graph *_Atomic graphs;

static graph *new_graph(void)
{
    static _Atomic uint64_t last_id;
    graph *made = calloc(1, sizeof *made);
    made->id = ++last_id;
    made->older = atomic_exchange(&graphs, made);
    return made;
}

static work *append(graph *to, const work *its)
{
    uint64_t place = 0;
    work **link = &to->nodes;
    for (; *link; link = &(*link)->next) {
        place++;
    }
    *link = malloc(sizeof *its);
    **link = *its;
    (*link)->next = NULL;
    (*link)->node = to->id << 32 | place;
    return *link;
}

void add_node(graph *to, const work *its)
{
    tell_resource(GPROF_CUPTI_NODE_MADE, &(gprof_cupti_node){.node = append(to, its)});
}

static graph *clone_of(const graph *original)
{
    graph *clone = new_graph();
    for (work *node = original->nodes; node; node = node->next) {
        work *copy = append(clone, node);
        tell_resource(GPROF_CUPTI_NODE_MADE, &(gprof_cupti_node){.node = copy});
        tell_resource(GPROF_CUPTI_NODE_CLONED, &(gprof_cupti_node){.node = copy, .original = node});
    }
    return clone;
}

static int destroy(graph *its)
{
    for (work *node; (node = its->nodes);) {
        tell_resource(GPROF_CUPTI_NODE_ENDS, &(gprof_cupti_node){.node = node});
        its->nodes = node->next;
        free(node);
    }
    return 0;
}

int cuStreamBeginCapture_v2(handle on, int mode)
{
    BEGIN(WORD(on), (uint64_t)mode);
    stream *its = stream_of(on);
    standin_lock();
    its->capture = new_graph();
    standin_unlock();
    RETURN(0);
}

int cuStreamEndCapture(handle on, handle *made)
{
    BEGIN(WORD(on), WORD(made));
    stream *its = stream_of(on);
    standin_lock();
    graph *capture = its->capture;
    its->capture = NULL;
    standin_unlock();
    *made = capture->is_spoilt ? NULL : capture;
    RETURN(*made ? 0 : CAPTURE_SPOILT | destroy(capture));
}

int cuGraphCreate(handle *made, unsigned flags)
{
    BEGIN_AS(501, WORD(made), flags);
    *made = new_graph();
    RETURN(0);
}

/* The child is the parent's only node here. */
int cuGraphAddChildGraphNode(handle *node, handle parent, const handle *earlier,
                             size_t earlier_count, handle child)
{
    BEGIN_AS(525, WORD(node), WORD(parent), WORD(earlier), earlier_count, WORD(child));
    graph *clone = clone_of(child);
    *node = ((graph *)parent)->nodes = clone->nodes;
    ((graph *)parent)->has_child = true;
    for (work *each = clone->nodes; each; each = each->next) {
        each->is_in_branch = ((graph *)parent)->is_branch;
    }
    clone->nodes = NULL;
    RETURN(0);
}

int cuGraphConditionalHandleCreate(uint64_t *made, handle its, handle context, unsigned value,
                                   unsigned flags)
{
    BEGIN(WORD(made), WORD(its), WORD(context), value, flags);
    *made = 1;
    RETURN(0);
}

/* Here the branch is always taken, and is all that its graph holds. */
int cuGraphAddNode(handle *node, handle parent, const handle *earlier, size_t earlier_count,
                   branch_node *branch)
{
    BEGIN_AS(712, WORD(node), WORD(parent), WORD(earlier), earlier_count, WORD(branch));
    static handle body;
    *node = body = parent;
    branch->bodies = &body;
    ((graph *)parent)->is_branch = true;
    RETURN(0);
}

int cuGraphClone(handle *clone, handle original)
{
    BEGIN_AS(523, WORD(clone), WORD(original));
    *clone = clone_of(original);
    RETURN(0);
}

int cuGraphInstantiateWithFlags(handle *executable, handle original, uint64_t flags)
{
    BEGIN(WORD(executable), WORD(original), flags);
    *executable = clone_of(original);
    /* The driver renumbers a child's nodes, with no callback. It also puts a node of its own in the
     * place of a fill, whose records keep the old id. */
    for (work *node = ((graph *)*executable)->nodes; node; node = node->next) {
        node->node += ((graph *)original)->has_child ? 1000 : 0;
        if (node->kind == GPROF_CUPTI_FILL) {
            tell_resource(GPROF_CUPTI_NODE_ENDS, &(gprof_cupti_node){.node = node});
        }
    }
    RETURN(0);
}

/* The nodes keep their ids. */
int cuGraphExecUpdate_v2(handle executable, handle newer, void *outcome)
{
    BEGIN(WORD(executable), WORD(newer), WORD(outcome));
    const work *from = ((graph *)newer)->nodes;
    for (work *node = ((graph *)executable)->nodes; node && from;
         node = node->next, from = from->next) {
        const work old = *node;
        *node = *from;
        node->next = old.next;
        node->node = old.node;
    }
    RETURN(0);
}

int cuGraphLaunch(handle executable, handle on)
{
    BEGIN(WORD(executable), WORD(on));
    stream *its = stream_of(on);
    const observer *watcher = the_observer();
    standin_lock();
    int status = !watcher || watcher->replays(&((graph *)executable)->tracing) ? 0 : LAUNCH_FAILED;
    standin_unlock();
    for (const work *node = ((graph *)executable)->nodes; node && status == 0; node = node->next) {
        status = submit(its, node);
    }
    RETURN(status);
}

int cuGraphDestroy(handle its)
{
    BEGIN_AS(517, WORD(its));
    RETURN(destroy(its));
}

int cuGraphExecDestroy(handle executable)
{
    BEGIN(WORD(executable));
    RETURN(destroy(executable));
}
