package io.millrace.state.typed;

import io.millrace.state.InputCursor;
import io.millrace.state.TaskState;
import io.millrace.state.memory.TieredBackend;
import org.apache.kafka.streams.processor.CommitCallback;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;

/** Hosts one store outside any task, as under a mock context. Its rows stay in memory, and nothing is logged. */
final class StandaloneHost extends ForwardingHost {
    private final StateStoreContext context;
    private final InputCursor input = new InputCursor();
    private final TaskState state = TieredBackend.standalone(input);
    private boolean registered;

    StandaloneHost(StateStoreContext context) {
        super(context);
        this.context = context;
    }

    @Override
    public TaskState state() {
        return state;
    }

    @Override
    public InputCursor input() {
        return input;
    }

    @Override
    public String serdeTopic(String store) {
        return applicationId() + "-" + store + "-changelog";
    }

    @Override
    public long cacheBytes() {
        return 0;
    }

    @Override
    public void droppedExpired(String store) {
        // There is no task whose metrics would count it.
    }

    @Override
    public void register(StateStore store, StateRestoreCallback restore, CommitCallback onCommit) {
        registered = true;
        context.register(store, restore, onCommit);
    }

    void registerOnce(StateStore store) {
        if (!registered) {
            register(store, (key, value) -> {
                throw new UnsupportedOperationException(
                        "Store " + store.name() + " is outside a task and cannot be restored.");
            });
        }
    }
}
