package io.millrace.testing;

import io.millrace.state.typed.StoreViews;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.ReadOnlySessionStore;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.TimestampedKeyValueStore;
import org.apache.kafka.streams.state.TimestampedWindowStore;
import org.apache.kafka.streams.state.VersionedKeyValueStore;
import org.jspecify.annotations.Nullable;

/** Hands a test the stores of a driver. */
public final class DriverStores {
    private final Driver driver;

    public DriverStores(Driver driver) {
        this.driver = driver;
    }

    /** A store of that kind, shown in that format; null if there is none or it cannot be shown so. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Key and value types are the test's claim.
    public <S extends StateStore> @Nullable S builtIn(
            String name, Class<? extends StateStore> kind, DslStoreFormat format) {
        Supplier<@Nullable StateStore> current = () -> {
            StateStore store = driver.stores().get(name);
            return store != null && kind.isInstance(store) ? StoreViews.inFormat(store, format) : null;
        };
        StateStore store = current.get();
        return (S) (store == null || !driver.restarts() ? store : following(kind, current));
    }

    /** Each restart builds new stores, while a test holds on to the one that it was given. */
    private static Object following(Class<?> kind, Supplier<@Nullable StateStore> current) {
        return Proxy.newProxyInstance(kind.getClassLoader(), new Class<?>[] {kind}, (proxy, method, arguments) -> {
            try {
                return method.invoke(current.get(), arguments);
            } catch (InvocationTargetException e) {
                throw Objects.requireNonNullElse(e.getCause(), e);
            }
        });
    }

    /** A store of the application's own kind, or null if there is no such name. */
    public @Nullable StateStore custom(String name) {
        StateStore store = driver.stores().get(name);
        if (store instanceof VersionedKeyValueStore) {
            throw useInstead(name, "versioned key-value", "VersionedKeyValue");
        } else if (store instanceof TimestampedKeyValueStore) {
            throw useInstead(name, "timestamped key-value", "TimestampedKeyValue");
        } else if (store instanceof ReadOnlyKeyValueStore) {
            throw useInstead(name, "key-value", "KeyValue");
        } else if (store instanceof TimestampedWindowStore) {
            throw useInstead(name, "timestamped window", "TimestampedWindow");
        } else if (store instanceof ReadOnlyWindowStore) {
            throw useInstead(name, "window", "Window");
        } else if (store instanceof ReadOnlySessionStore) {
            throw useInstead(name, "session", "Session");
        }
        return store;
    }

    private static IllegalArgumentException useInstead(String name, String kind, String method) {
        return new IllegalArgumentException(
                "%s is a %s store. Call get%sStore() for it.".formatted(name, kind, method));
    }
}
