"""Sorts a tick's joints into trees, which `joint_trees` can solve exactly.

Fixed bodies carry no load from one joint to another, so a bridge is a tree too. A joint that closes
a loop of dynamic bodies is in no tree, and is solved by itself.
"""

cimport cython
from libc.math cimport isfinite
from libc.string cimport memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.body_state cimport BodyState, is_moving
from glengine._ext.physics.joint_solver cimport DISTANCE, MOUSE, Joint, JointBody, close_gap
from glengine._ext.physics.joint_trees cimport (
    Tree,
    TreeBody,
    TreeJoint,
    begin_tree,
    body_at,
    follow_push,
    measure_tree,
    size_of,
    solve_tree,
)


cdef inline bint can_hold(const Joint* joint) noexcept nogil:
    return joint.terms.kind != MOUSE and (
        joint.row_count or isfinite(joint.terms.low) or joint.terms.max_force > 0
    )


cdef inline int root_of(TreeBody* bodies, int i) noexcept nogil:
    while bodies[i].root != i:
        bodies[i].root = bodies[bodies[i].root].root
        i = bodies[i].root
    return i


cdef inline int index_of(const Body* body) noexcept nogil:
    return body.solver_index if body.props.inverse_mass > 0 else 0


cdef void load_bodies(
    JointForest self, Joint** active, int count, const Body* bodies
) noexcept nogil:
    cdef const JointBody* end
    cdef TreeBody* body
    cdef int i, side, index
    for i in range(count):
        for side in range(2):
            index = index_of(&bodies[active[i].b if side else active[i].a])
            body, end = &self.bodies[index], &active[i].ends[side]
            body.state, body.root, body.tree = end.state, index, -1
            body.inverse_mass, body.inverse_inertia = end.inverse_mass, end.inverse_inertia
            body.drag_impulse = body.degree = body.joints = 0
    memset(self.bodies, 0, sizeof(TreeBody))


cdef void span(JointForest self, Joint** active, int count, const Body* bodies) noexcept nogil:
    # Chooses the joints that are in trees, oldest first.
    cdef int i, a, b, root_a, root_b
    cdef Joint* joint
    for i in range(count):
        joint = active[i]
        a, b = index_of(&bodies[joint.a]), index_of(&bodies[joint.b])
        root_a, root_b = root_of(self.bodies, a), root_of(self.bodies, b)
        joint.in_tree = can_hold(joint) and root_a != root_b
        if joint.in_tree and a and b:
            self.bodies[root_b].root = root_a
            self.bodies[a].degree += 1
            self.bodies[b].degree += 1
            self.bodies[a].joints ^= i
            self.bodies[b].joints ^= i


cdef void number_trees(
    JointForest self, Joint** active, int count, const Body* bodies
) noexcept nogil:
    # Leaves each tree's `stop` at its `first`.
    cdef int i, size, total = 0
    cdef TreeBody* root
    cdef Joint* joint
    self.tree_count = 0
    for i in range(count):
        joint = active[i]
        root = &self.bodies[
            root_of(self.bodies, index_of(&bodies[joint.b]) or index_of(&bodies[joint.a]))
        ]
        if root.tree < 0:
            root.tree = self.tree_count
            self.trees[root.tree] = Tree(0, 0, False, 1, False, False, False)
            self.tree_count += 1
        joint.tree = root.tree
        self.trees[root.tree].stop += joint.in_tree
        self.trees[root.tree].has_limits |= isfinite(joint.terms.low) != 0
        self.trees[root.tree].is_driven |= joint.terms.hertz != 0 or joint.terms.max_force != 0
    for i in range(self.tree_count):
        size = self.trees[i].stop
        self.trees[i].first = self.trees[i].stop = total
        total += size


cdef inline void add_joint(
    JointForest self, Joint* joint, int child, int parent, bint is_reversed
) noexcept nogil:
    cdef TreeJoint* added = &self.joints[self.trees[joint.tree].stop]
    self.trees[joint.tree].stop += 1
    added.joint, added.is_reversed, added.sway_impulse = joint, is_reversed, 0
    added.child, added.parent = &self.bodies[child], &self.bodies[parent]
    added.child_arm = size_of(joint.ends[is_reversed].arm_x, joint.ends[is_reversed].arm_y)
    added.parent_arm = size_of(joint.ends[not is_reversed].arm_x, joint.ends[not is_reversed].arm_y)
    cdef double flapping = (
        added.child_arm * added.child.inverse_inertia
        + added.parent_arm * added.parent.inverse_inertia
    )
    if joint.terms.kind == DISTANCE:
        flapping += 2 * (added.child.inverse_mass + added.parent.inverse_mass) / max(joint.size, 1)
    added.safe_tension = 1 / (joint.step * flapping + 1e-100)


cdef void order_joints(
    JointForest self, Joint** active, int count, const Body* bodies
) noexcept nogil:
    # Those to fixed bodies come first. Then leaves are taken off until only the root is left.
    cdef int i, a, b, side, leaf, other, last
    for i in range(count):
        a, b = index_of(&bodies[active[i].a]), index_of(&bodies[active[i].b])
        if active[i].in_tree and not (a and b):
            add_joint(self, active[i], 0, a + b, a != 0)
    for i in range(count):
        for side in range(2):
            leaf = index_of(&bodies[active[i].b if side else active[i].a])
            while self.bodies[leaf].degree == 1:
                last = self.bodies[leaf].joints
                a, b = index_of(&bodies[active[last].a]), index_of(&bodies[active[last].b])
                other = a + b - leaf
                add_joint(self, active[last], leaf, other, leaf == b)
                self.bodies[leaf].degree = 0
                self.bodies[other].degree -= 1
                self.bodies[other].joints ^= last
                leaf = other


@cython.final
cdef class JointForest:
    def __cinit__(self):
        self.body_memory, self.joint_memory, self.tree_memory = Scratch(), Scratch(), Scratch()

    cdef int build(
        self, Joint** active, int count, int total, const Body* bodies
    ) except -1 nogil:
        # The solver numbers the bodies of joints first.
        self.bodies = <TreeBody*>self.body_memory.reserve(
            (2 * <size_t>total + 1) * sizeof(TreeBody)
        )
        self.joints = <TreeJoint*>self.joint_memory.reserve(count * sizeof(TreeJoint))
        self.trees = <Tree*>self.tree_memory.reserve(count * sizeof(Tree))
        load_bodies(self, active, count, bodies)
        span(self, active, count, bodies)
        number_trees(self, active, count, bodies)
        order_joints(self, active, count, bodies)
        return 0

    cdef bint take_over(self, int tree) noexcept nogil:
        if self.trees[tree].is_exact or self.trees[tree].stop == self.trees[tree].first:
            return False
        begin_tree(self.joints, &self.trees[tree])
        return True

    cdef void measure(self) noexcept nogil:
        cdef int i
        for i in range(self.tree_count):
            if self.trees[i].is_exact:
                measure_tree(self.joints, &self.trees[i])

    cdef void warm_start(self) noexcept nogil:
        cdef int i, j
        for i in range(self.tree_count):
            for j in range(self.trees[i].first, self.trees[i].stop):
                self.joints[j].sway_impulse = 0
                if self.trees[i].urgency < 1:
                    close_gap(self.joints[j].joint)

    cdef void solve(self, bint use_bias) noexcept nogil:
        cdef int i
        for i in range(self.tree_count):
            if self.trees[i].is_exact:
                solve_tree(self.joints, &self.trees[i], use_bias)

    cdef void follow_pushes(self, const BodyState* pushes) noexcept nogil:
        cdef Tree* tree
        cdef int i, j
        for i in range(self.tree_count):
            tree = &self.trees[i]
            for j in range(tree.first, tree.stop + (tree.stop > tree.first)):
                if is_moving(pushes + (body_at(self.joints, tree, j) - self.bodies)):
                    follow_push(self.joints, tree)
                    break
