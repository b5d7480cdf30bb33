// An author's feedback has one view: the games of the first player.
const viewOf = ({ show }) => ({ player: players[0], show });

function showView(view) {
  shownView = view;
  if (byId("own-games")) showGames(view);
}

showPlace();
