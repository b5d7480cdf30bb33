// The keys and the playing speed, which the replay dialog and the show share.
const speed = () => Number(byId("speed").value);

function changeSpeed(steps) {
  const select = byId("speed");
  select.selectedIndex = Math.max(0, Math.min(select.length - 1, select.selectedIndex + steps));
}

/** Return a listener that calls the action for a key, while `isActive` says so. */
function keyListener(isActive, actions) {
  const keys = new Map(Object.entries({ "+": () => changeSpeed(1), "=": () => changeSpeed(1), "-": () => changeSpeed(-1), ...actions }));
  return (event) => {
    const action = isActive(event) && keys.get(event.key.toLowerCase());
    const isPress = [" ", "Enter"].includes(event.key) && event.target.matches("button, a");
    const isChoice = !/^\S$/.test(event.key) && event.target.matches("select");
    if (!action || hasModifier(event) || isPress || isChoice) return;
    event.preventDefault();
    action();
  };
}
