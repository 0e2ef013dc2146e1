package io.millrace.state.memory;

import io.millrace.state.changelog.OverflowRecords;
import io.millrace.state.changelog.SealedRecords;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The changelog records of a task's writes that have {@linkplain Overflow overflowed}, until they are confirmed. */
final class OverflowLog {
    private @Nullable OverflowRecords unsealed;
    private final List<OverflowRecords> sealed = new ArrayList<>();

    /** Takes the records since the last seal. */
    OverflowRecords open() {
        if (unsealed == null) {
            unsealed = new OverflowRecords();
        }
        return unsealed;
    }

    /** What the next seal must begin with. */
    List<SealedRecords> unsealed() {
        return unsealed == null ? List.of() : List.of(unsealed);
    }

    void seal() {
        if (unsealed != null) {
            sealed.add(unsealed);
            unsealed = null;
        }
    }

    void confirm() {
        sealed.forEach(OverflowRecords::close);
        sealed.clear();
    }

    /** An overflow ends only with a commit that no other follows, so the task adds nothing until this is true. */
    boolean isEmpty() {
        return unsealed == null && sealed.isEmpty();
    }

    void close() {
        seal();
        confirm();
    }
}
