package io.millrace.simulation.cluster;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Implements a wide interface with an object that has only some of its methods, matched by name and parameters. */
public final class Partial {
    private static final ClassValue<Map<Method, Optional<Method>>> MATCHES = new ClassValue<>() {
        @Override
        protected Map<Method, Optional<Method>> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private Partial() {}

    /** The other methods throw. */
    @SuppressWarnings("TypeParameterUnusedInFormals") // A class literal cannot carry type arguments.
    public static <T> T of(Class<? super T> type, Object methods) {
        return over(type, null, methods);
    }

    /** The other methods go to {@code rest}. */
    @SuppressWarnings("unchecked") // A class literal cannot carry type arguments.
    public static <T> T over(Class<? super T> type, T rest, Object methods) {
        Map<Method, Optional<Method>> matches = MATCHES.get(methods.getClass());
        return (T) Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            Optional<Method> own = matches.computeIfAbsent(method, wanted -> match(methods.getClass(), wanted));
            if (own.isEmpty() && rest == null) {
                throw new UnsupportedOperationException("The simulator lacks " + method);
            }
            try {
                return own.isPresent() ? own.get().invoke(methods, arguments) : method.invoke(rest, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    private static Optional<Method> match(Class<?> type, Method wanted) {
        try {
            Method found = type.getMethod(wanted.getName(), wanted.getParameterTypes());
            found.setAccessible(true);
            return Optional.of(found);
        } catch (NoSuchMethodException e) {
            return Optional.empty();
        }
    }
}
