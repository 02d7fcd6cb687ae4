from libc.math cimport sqrt

from glengine._ext.physics.body_state cimport BodyState
from glengine._ext.physics.joint_solver cimport JacobianRow, Joint


cdef struct TreeBody:
    # A dynamic body with joints. Each vector is x, y and rotation.
    BodyState* state
    double inverse_mass, inverse_inertia
    double drag, drag_impulse  # against spin, as more inertia, and what it has done in a sub-step
    double[3][3] mobility  # its inverse mass, with the joints that have been eliminated into it
    double[3] velocity, impulse
    int root               # while the trees are built, as are the next three
    int degree, joints     # how many joints it has left, and the xor of their indices
    int tree


cdef struct TreeJoint:
    # A joint between a body and the next one towards the root of its tree.
    Joint* joint
    TreeBody* child  # or the fixed body
    TreeBody* parent
    bint is_reversed  # the child is the joint's second body
    int limit         # LOWER or UPPER if that one holds, or else 0
    bint has_motor    # its motor has force to spare, and so is one of the rows
    double child_arm, parent_arm  # the distances from their centres to its anchors
    int row_count
    int[3] kinds      # each row's index in the joint's impulses, or SWAY
    JacobianRow[3] rows
    double[3][3] on_child, on_parent  # the Jacobian
    double[3][3] factors              # as in a Joint
    double[3][3] response             # the parent's velocity from a unit impulse in each row of L
    double[3] compliance
    double[3] change  # first each row's bias: it is solved when that and its speed add up to 0
    double[4] before  # the values of its rows and its free axis, before bodies were pushed apart
    double sway_impulse
    double tension  # the impulse that the factors allow for
    double safe_tension  # one that needs no drag


cdef struct Tree:
    int first, stop  # of the forest's joints, which go from the leaves to the root
    bint is_exact    # it is solved here
    double urgency   # the part of large errors that is corrected at the usual rate
    bint is_factorised, has_limits
    bint is_driven  # it has motors or springs


# Makes a tree exact for the rest of the tick, and its joints strained for good.
cdef void begin_tree(TreeJoint* joints, Tree* tree) noexcept nogil
# Call it after its joints have been measured.
cdef void measure_tree(TreeJoint* joints, Tree* tree) noexcept nogil
# With `use_bias`, it also works to close their errors.
cdef void solve_tree(TreeJoint* joints, Tree* tree, bint use_bias) noexcept nogil
# Moves its bodies until its joints are as they were last measured. It cannot be solved after that.
cdef void follow_push(TreeJoint* joints, Tree* tree) noexcept nogil


cdef inline double size_of(double x, double y) noexcept nogil:
    # The length of a vector.
    return sqrt(x * x + y * y)


cdef inline TreeBody* root_body(TreeJoint* joints, const Tree* tree) noexcept nogil:
    # The body that is no joint's child.
    return joints[tree.stop - 1].parent


cdef inline TreeBody* body_at(TreeJoint* joints, const Tree* tree, int i) noexcept nogil:
    # From `first` to `stop` inclusive, this gives each body of a tree once, and the fixed one.
    return joints[i].child if i < tree.stop else root_body(joints, tree)
