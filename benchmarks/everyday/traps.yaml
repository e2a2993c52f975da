# Model-written passages of 25 to 150 words. What stands in braces is filled in afresh for every
# text: by traps.py, or with one of the choices.
en:
  passages:
    form: >-
      Faculty of Arts and Society: coursework cover sheet

      Student name: {name}

      Student number: {id}

      Module code: {module}

      Seminar tutor: {name}

      Title of assignment: {title}

      Date handed in: {date}

      I, {name}, declare that the attached work is mine alone, that every source has been
      acknowledged, and that no part of it has been handed in for credit before.

      Signed: {name}
    blanks: >-
      This piece was written by {name} of {town} for the course {module}, taught by {name}, and
      reached the office on {date}. It runs to {count} words under the heading {title}, and may be
      kept on file until {date} unless {name} asks otherwise.
    prompt: >-
      Describe a decision that you later came to regret, explain what led you to make it, and say
      what you would now do differently and why.
    disclaimer: >-
      This message and anything attached to it are meant only for the person to whom they are
      addressed, and may hold information that is confidential or protected by law. If it has
      reached you by mistake, please tell the sender at once, delete every copy, and neither read,
      forward nor act upon it. Although we scan outgoing mail for viruses, we accept no liability
      for any damage that it may cause; opinions are those of the writer and not necessarily those
      of the firm.
    signature: >-
      {name}

      Regional Office for Planning and Records, {town} branch

      Second floor, Old Corn Exchange, telephone {id}

      Our desk is open from Monday to Thursday. Please think of the forests before you print this
      message.
    references: >-
      Alder, P. (2004). The quiet town and its discontents. Leeds: Harrow Press.

      Brandt, K., & Osei, M. (2011). Why people stay where they are. Journal of Settlement, 18(2),
      114-139.

      Castell, R. (1998). A short history of the evening class. Bristol: Quay Books.

      Dunmore, E. J. (2016). Habit, memory and the daily walk to work. Review of Ordinary Life, 7,
      33-58.

      Ferreira, L. (2009). Markets without sellers. Dublin: Liffey House.
    quotation: >-
      "A town is not its buildings, whatever the surveyors may tell us; it is the sum of the
      errands that its people run. Take away the baker, and you have lost not only the bread but
      the walk to fetch it, the greeting at the corner, and the news that came home with the loaf.
      We count what can be sold, and so we never notice these losses until the street has fallen
      silent. By then it is too late, for nobody can decree a habit, and those who remember the
      old ones have moved away or given up going out at all."
    wire copy: >-
      The harbour authority {said} on {day} that the northern quay would {stay} closed until
      engineers had {examined} the sea wall, which was {damaged} in last week's storm. "We will
      not put a single crane back on that quay before we know what is underneath it," its director
      {said}. {About} forty ships have been sent to other ports since the closure, and exporters
      {fear} that the delay will cost them the {start} of the fruit season. The ministry has
      {promised} money for repairs but has not {yet} named a sum. "Every day of waiting is a day
      of wages lost," the head of the dockers' union {said}, adding that {talks} with the
      employers would {resume} next week. The port handles {about} a fifth of the country's trade
      by sea and is the {biggest} employer in the region.
  choices:
    title:
      - Roads and Rivers
      - What the census leaves out
      - On keeping bees in a city
      - Two Winters
      - A defence of the slow train and of those who still take it
    day: [Monday, Tuesday, Thursday, Friday]
    said: [said, stated, told reporters, announced]
    stay: [stay, remain, be kept]
    examined: [examined, inspected, finished checking]
    damaged: [damaged, badly cracked, weakened]
    about: [about, roughly, nearly]
    About: [About, Some, At least]
    fear: [fear, are worried, warn]
    start: [start, first weeks, best part]
    promised: [promised, pledged, set aside]
    yet: [yet, so far, publicly]
    talks: [talks, negotiations, meetings]
    resume: [resume, start again, continue]
    biggest: [biggest, largest, main]
es:
  passages:
    form: >-
      Facultad de Letras y Sociedad: hoja de entrega

      Nombre y apellidos: {name}

      Número de matrícula: {id}

      Código de la asignatura: {module}

      Docente: {name}

      Título del trabajo: {title}

      Fecha de entrega: {date}

      Yo, {name}, declaro que el trabajo adjunto es solo mío, que he citado todas las fuentes y
      que ninguna de sus partes se ha presentado antes en otro curso.

      Firma: {name}
    blanks: >-
      Este texto lo escribió {name}, de {town}, para el curso {module} que imparte {name}, y llegó
      a la secretaría el {date}. Tiene {count} palabras, lleva por título {title} y podrá
      archivarse hasta el {date} salvo que {name} pida lo contrario.
    prompt: >-
      Describe una decisión de la que luego te arrepentiste, explica qué te llevó a tomarla y di
      qué harías ahora de otra manera y por qué.
    disclaimer: >-
      Este mensaje y sus adjuntos se dirigen únicamente a su destinatario y pueden contener
      información reservada o protegida por la ley. Si le ha llegado por error, avise cuanto antes
      al remitente, borre todas las copias y absténgase de leerlo, reenviarlo o utilizarlo. Aunque
      revisamos el correo saliente en busca de virus, no respondemos de los daños que pudiera
      causar; las opiniones son de quien escribe y no necesariamente de la empresa.
    signature: >-
      {name}

      Oficina Comarcal de Planes y Registros, sede de {town}

      Segunda planta, Antigua Lonja, teléfono {id}

      Atendemos al público de lunes a jueves. Piense en los bosques antes de imprimir este
      mensaje.
    references: >-
      Aldana, P. (2004). La ciudad callada y sus vecinos. Soria: Ediciones del Arco.

      Bravo, K., y Osés, M. (2011). Por qué nadie se muda. Revista de Poblamiento, 18(2), 114-139.

      Castell, R. (1998). Breve historia de la escuela nocturna. Vigo: Libros del Muelle.

      Durán, E. J. (2016). Hábito y memoria en el camino al trabajo. Anales de la Vida Común, 7,
      33-58.

      Ferreiro, L. (2009). Mercados sin vendedores. Lugo: Casa del Río.
    quotation: >-
      «Un pueblo no son sus edificios, digan lo que digan los agrimensores; es la suma de los
      recados que hace su gente. Quitad al panadero y no habréis perdido solo el pan, sino el
      paseo para ir a buscarlo, el saludo en la esquina y las noticias que volvían a casa con la
      hogaza. Contamos lo que se puede vender, y por eso nunca advertimos estas pérdidas hasta que
      la calle enmudece. Para entonces ya es tarde, porque nadie puede decretar una costumbre, y
      quienes recuerdan las antiguas se han marchado o han dejado de salir del todo.»
    wire copy: >-
      La autoridad portuaria {said} el {day} que el muelle norte {stay} cerrado hasta que los
      ingenieros hayan {examined} el dique, que quedó {damaged} en el temporal de la semana
      pasada. "No pondremos ni una grúa en ese muelle antes de saber qué hay debajo", {said} su
      director. {About} cuarenta barcos se han desviado a otros puertos desde el cierre, y los
      exportadores {fear} que el retraso les cueste el {start} de la campaña de la fruta. El
      ministerio ha {promised} dinero para las obras, pero {yet} no ha dado una cifra. "Cada día
      de espera es un día de jornal perdido", {said} el jefe del sindicato de estibadores, y
      añadió que las {talks} con la patronal se {resume} la próxima semana. El puerto es la
      {biggest} fuente de empleo de la región.
  choices:
    title:
      - Caminos y Ríos
      - Lo que el censo no cuenta
      - Criar abejas en la ciudad
      - Dos Inviernos
      - Defensa del tren lento y de quienes todavía lo toman
    day: [lunes, martes, jueves, viernes]
    said: [dijo, afirmó, declaró ayer, señaló]
    stay: [seguirá, permanecerá, va a quedar]
    examined: [examinado, inspeccionado, terminado de revisar]
    damaged: [dañado, muy agrietado, debilitado]
    About: [Unos, Cerca de, Al menos]
    fear: [temen, sospechan, ven posible]
    start: [inicio, arranque, mejor tramo]
    promised: [prometido, reservado, anunciado]
    yet: [aún, todavía, por ahora]
    talks: [conversaciones, negociaciones, reuniones]
    resume: [reanudarán, retomarán, celebrarán]
    biggest: [mayor, principal, primera]
