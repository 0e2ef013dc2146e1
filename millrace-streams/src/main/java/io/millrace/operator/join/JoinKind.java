package io.millrace.operator.join;

/** Which records give a result even without a partner. */
public enum JoinKind {
    INNER,
    LEFT,
    OUTER;

    boolean keeps(Side side) {
        return this == OUTER || (this == LEFT && side == Side.LEFT);
    }
}
