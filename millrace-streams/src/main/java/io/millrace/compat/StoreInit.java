package io.millrace.compat;

import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;

/** The two forms of {@code StateStore.init}, each in terms of the other. A store implements at least one. */
public final class StoreInit {
    private StoreInit() {}

    /** For a store that lacks the present form. */
    @SuppressWarnings("deprecation")
    public static void byOldForm(StateStore store, StateStoreContext context, StateStore root) {
        requireOwnInit(store, ProcessorContext.class);
        store.init(
                context instanceof OldStoreContext old ? old : (ProcessorContext) new OldStoreContext(context), root);
    }

    /** For a store that lacks the old form. */
    public static void byPresentForm(StateStore store, ProcessorContext context, StateStore root) {
        requireOwnInit(store, StateStoreContext.class);
        if (context instanceof OldStoreContext old) {
            store.init(old.present, root);
        } else {
            store.init(context instanceof StateStoreContext present ? present : new TestStoreContext(context), root);
        }
    }

    // Otherwise the two defaults would call each other without end.
    private static void requireOwnInit(StateStore store, Class<?> context) {
        if (!Overrides.has(store.getClass(), StateStore.class, "init", context, StateStore.class)) {
            throw new UnsupportedOperationException(
                    store.getClass().getName() + " must implement init(StateStoreContext, StateStore).");
        }
    }
}
