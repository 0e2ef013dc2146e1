package io.millrace.state;

import java.util.Iterator;
import java.util.function.Predicate;

/** Rows in the order of a scan. It holds no lock between calls, and the store may be written while it is open. */
public interface RowIterator extends Iterator<Row>, AutoCloseable {
    /** The row that {@code next} will return. */
    Row peek();

    @Override
    void close();

    /** Visits rows until the visitor returns false, and closes the iterator. */
    default void visitWhile(Predicate<Row> visitor) {
        try (RowIterator rows = this) {
            while (rows.hasNext() && visitor.test(rows.next())) {
                // The visitor does the work.
            }
        }
    }
}
