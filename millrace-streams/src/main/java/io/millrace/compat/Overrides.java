package io.millrace.compat;

/** Finds out which methods of an interface a user's class has written. */
final class Overrides {
    private Overrides() {}

    static boolean has(Class<?> type, Class<?> api, String method, Class<?>... parameters) {
        try {
            return !type.getMethod(method, parameters).getDeclaringClass().equals(api);
        } catch (NoSuchMethodException e) {
            throw new LinkageError(api.getName() + " has no method " + method, e);
        }
    }
}
